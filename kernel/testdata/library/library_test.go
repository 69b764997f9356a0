package library

// This file is embedded, and would make its table one that changes.

func init() { coefficients[0] = 0 }
