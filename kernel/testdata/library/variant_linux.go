package library

const variant = 1
