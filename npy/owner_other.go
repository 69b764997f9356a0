//go:build !unix

package npy

import (
	"io/fs"
	"os"
)

func keepOwner(*os.File, fs.FileInfo) {}
