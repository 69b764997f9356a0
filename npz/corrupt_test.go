package npz

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/device"
	. "github.com/anywarp/anywarp/internal/arrayio/filetest"
	"github.com/anywarp/anywarp/internal/tier"
)

type forged struct {
	zip.FileHeader
	packed []byte
}

// forge returns an honest member called x.npy, changed by lie.
func forge(method uint16, data []byte, lie func(*zip.FileHeader)) forged {
	packed := data
	if method == zip.Deflate {
		var b bytes.Buffer
		w := Must(flate.NewWriter(&b, flate.DefaultCompression))
		Must(w.Write(data))
		Must(0, w.Close())
		packed = b.Bytes()
	}
	h := zip.FileHeader{Name: "x.npy", Method: method, CRC32: crc32.ChecksumIEEE(data), CompressedSize64: uint64(len(packed)), UncompressedSize64: uint64(len(data))}
	if lie != nil {
		lie(&h)
	}
	return forged{h, packed}
}

func archiveOf(members ...forged) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, m := range members {
		Must(Must(w.CreateRaw(&m.FileHeader)).Write(m.packed))
	}
	Must(0, w.Close())
	return b.Bytes()
}

func loadAll(q *device.Queue, path string) error {
	f, err := Open(path)
	if err != nil {
		return err
	}
	for _, name := range f.Names() {
		x, loadErr := LoadAs[float32](q, f, name)
		x.Free()
		err = errors.Join(err, loadErr)
	}
	return errors.Join(err, f.Close())
}

func TestLiesAreRefusedCheaply(t *testing.T) {
	small, zeros := Claiming("|u1", "(4,)", "1234"), strings.Repeat("\x00", 8<<20)
	one := func(method uint16, data []byte, lie func(*zip.FileHeader)) []byte {
		return archiveOf(forge(method, data, lie))
	}
	overlapping := archiveOf(forge(zip.Store, small, nil), forge(zip.Store, small, func(h *zip.FileHeader) { h.Name = "y.npy" }))
	const offsetField = 42 // in a record of the central directory
	binary.LittleEndian.PutUint32(overlapping[bytes.LastIndex(overlapping, []byte("PK\x01\x02"))+offsetField:], 0)
	// Bytes after the end of its stream make a member long enough for a large claim.
	padded := forge(zip.Deflate, Claiming("|u1", "(100000000,)", ""), func(h *zip.FileHeader) {
		h.CompressedSize64 += 1 << 20
		h.UncompressedSize64 += 100_000_000
	})
	padded.packed = append(padded.packed, make([]byte, 1<<20)...)

	q := Queue(t, "host")
	for _, test := range []struct {
		cause    string
		contents []byte
	}{
		{"it is empty", nil},
		{"package npy", small},
		{"Git LFS", []byte("version https://git-lfs.github.com/spec/v1\n")},
		{"not an .npz file", make([]byte, 100)},
		{"may be truncated", one(zip.Store, small, nil)[:100]},
		{"PyTorch", one(zip.Store, small, func(h *zip.FileHeader) { h.Name = "archive/data.pkl" })},
		{"encrypted", one(zip.Store, small, func(h *zip.FileHeader) { h.Flags = 1 })},
		{"method 12", one(zip.Store, small, func(h *zip.FileHeader) { h.Method = 12 })},
		{"overlap", overlapping},
		{"bytes of the file", one(zip.Store, small, func(h *zip.FileHeader) { h.CompressedSize64, h.UncompressedSize64 = 1<<40, 1<<40 })},
		{"which they cannot", one(zip.Store, small, func(h *zip.FileHeader) { h.UncompressedSize64++ })},
		{"which they cannot", one(zip.Deflate, small, func(h *zip.FileHeader) { h.UncompressedSize64 = 1 << 63 })},
		{"says that 4 follow", one(zip.Store, Claiming("<f4", "(1000000, 1000000)", "1234"), nil)},
		{"says that 8388608 follow", one(zip.Deflate, Claiming("<f4", "(1,)", zeros), nil)},
		{"overflows", one(zip.Store, Claiming("<f4", "(4294967296, 4294967296)", ""), nil)},
		{"more than the 20 bytes", one(zip.Deflate, Claiming("|u1", "(8388608,)", zeros), func(h *zip.FileHeader) { h.UncompressedSize64 = 20 })},
		{"unpacks to 8388", one(zip.Deflate, Claiming("|u1", "(8388609,)", zeros), func(h *zip.FileHeader) { h.UncompressedSize64++ })},
		{"checksum", one(zip.Deflate, Claiming("|u1", "(8388608,)", zeros), func(h *zip.FileHeader) { h.CRC32++ })},
		{"and claims 1000000", archiveOf(padded)},
	} {
		path := Put(t, "x.npz", test.contents)
		WantRefused(t, q, test.cause, func() error { return loadAll(q, path) })
	}
	Check(t, loadAll(q, Put(t, "x.npz", one(zip.Deflate, Claiming("|u1", "(8388608,)", zeros), nil))))
}

func TestDamageFoundLateFreesTheArray(t *testing.T) {
	q := Queue(t, "host")
	for cause, m := range map[string]forged{
		"checksum":  forge(zip.Store, Claiming("|u1", "(4,)", "1234"), func(h *zip.FileHeader) { h.CRC32++ }),
		"more than": forge(zip.Deflate, Claiming("|u1", "(4,)", "12345"), func(h *zip.FileHeader) { h.UncompressedSize64-- }),
		"truncated": forge(zip.Deflate, Claiming("|u1", "(4,)", "123"), func(h *zip.FileHeader) { h.UncompressedSize64++ }),
	} {
		WantError(t, loadAll(q, Put(t, "x.npz", archiveOf(m))), cause)
	}
	if used := q.Memory().InUse; used != 0 {
		t.Errorf("the failures left %d bytes in use", used)
	}
}

func TestArchivesThatOtherToolsChanged(t *testing.T) {
	named := func(name, data string) forged {
		return forge(zip.Store, Claiming("|u1", "(2,)", data), func(h *zip.FileHeader) { h.Name = name })
	}
	f := open(t, Put(t, "x.npz", archiveOf(named("x.npy", "ab"), named("notes.txt", ""), named("__MACOSX/._x.npy", ""), named("x.npy", "\x00\x01"))))
	if names := f.Names(); !slices.Equal(names, []string{"x"}) {
		t.Errorf("got the names %q", names)
	}
	WantRamp(t, "the later x", Must(LoadAs[float32](Queue(t, "host"), f, "x")), 2)
}

// A changed byte gives an error or the right elements.
func TestEveryDamagedByte(t *testing.T) {
	tier.Slow(t)
	q, whole := Queue(t, "host"), Must(os.ReadFile("testdata/zip64.npz"))
	path := Put(t, "x.npz", nil)
	for i := range whole {
		whole[i] ^= 0x41
		Check(t, os.WriteFile(path, whole, 0o600))
		whole[i] ^= 0x41
		f, err := Open(path)
		for _, name := range f.Names() {
			if x, err := LoadAs[float32](q, f, name); err == nil {
				WantRamp(t, name, x, x.Shape()...)
			}
		}
		if err == nil {
			Check(t, f.Close())
		}
	}
}

// Had the member been unpacked, its checksum would be the error.
func TestWhatCannotFitIsNotUnpacked(t *testing.T) {
	q := Queue(t, "host")
	Check(t, q.SetMemoryLimit(4<<20))
	defer func() { Check(t, q.SetMemoryLimit(0)) }()
	zeros := forge(zip.Deflate, Claiming("|u1", "(8388608,)", strings.Repeat("\x00", 8<<20)), func(h *zip.FileHeader) { h.CRC32++ })
	WantError(t, loadAll(q, Put(t, "x.npz", archiveOf(zeros))), "limited to 4.0 MiB")
}
