package npy

import (
	"fmt"
	"strings"
	"unicode"
)

// lookalikes are the files that get passed for a .npy, by their first bytes.
var lookalikes = []struct{ start, what, remedy string }{
	{"PK\x03\x04", "a zip archive such as an .npz", "unzip it, or give Read one of its members"},
	{"PK\x05\x06", "an empty zip archive such as an .npz", useSave},
	{"\x1f\x8b", "compressed with gzip", "gunzip it, or give Read a gzip.Reader"},
	{"BZh", "compressed with bzip2", "decompress it first"},
	{"\xfd7zXZ", "compressed with xz", "decompress it first"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd", "decompress it first"},
	{"\x80\x02", "a Python pickle", useSave},
	{"\x80\x03", "a Python pickle", useSave},
	{"\x80\x04", "a Python pickle", useSave},
	{"\x80\x05", "a Python pickle", useSave},
	{"\x89HDF", "an HDF5 file", useSave},
	{"version ", "a Git LFS pointer", "fetch the data with git lfs pull"},
	{"\xef\xbf\xbdNUMPY", "damaged by a conversion to UTF-8", "copy it again, as binary"},
	{"\xc2\x93NUMPY", "damaged by a conversion to UTF-8", "copy it again, as binary"},
	{"\xef\xbb\xbf", plainText, useLoadtxt},
	{"\xff\xfe", plainText, useLoadtxt},
	{"\xfe\xff", plainText, useLoadtxt},
}

const (
	plainText  = "text, perhaps CSV"
	useSave    = "write the array with np.save"
	useLoadtxt = "read it with np.loadtxt, and " + useSave
)

// mistaken says what a file is, given first bytes that are not the magic string.
func mistaken(start string) error {
	const format = "not a .npy file: it is %s; %s"
	for _, l := range lookalikes {
		if strings.HasPrefix(start, l.start) {
			return fmt.Errorf(format, l.what, l.remedy)
		}
	}
	if !strings.ContainsFunc(start, isBinary) {
		return fmt.Errorf(format, plainText, useLoadtxt)
	}
	return fmt.Errorf("not a .npy file: it starts with %q, not %q; %s", start, magic, useSave)
}

func isBinary(r rune) bool {
	return r == unicode.ReplacementChar || unicode.IsControl(r) && !unicode.IsSpace(r)
}
