package main

func mathKernels() (catalog, error) { return nil, nil }
