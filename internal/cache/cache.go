// Package cache keeps compiled kernels on disk, for every process of a user.
//
// It takes no locks. An entry appears whole, by a rename, and carries a checksum
// against whatever a crash or a disk may do later. Nothing here ever fails: a
// cache that cannot be read or written only makes kernels compile again.
package cache

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// The environment variables that place and bound the default cache.
const (
	DirVariable  = "ANYWARP_CACHE"
	SizeVariable = "ANYWARP_CACHE_MB"
)

const (
	defaultLimit = 1 << 30
	// An entry is the header, a checksum of the key and the data, and the data.
	header = "anywarp kernel 1\n"
	suffix = ".kernel"
)

// A Key names an entry by all that its contents depend on.
type Key [sha256.Size]byte

// KeyOf returns the key of a compilation: its source, target, options and compiler.
func KeyOf(parts ...string) Key {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part) // a hash never fails
	}
	return Key(hash.Sum(nil))
}

// A Cache is a folder of entries. A nil one holds nothing.
type Cache struct {
	dir   string
	limit int64
	// room is how much more this process may write before it weighs the folder.
	room atomic.Int64
}

// New returns the cache in dir, which keeps to limit bytes.
func New(dir string, limit int64) *Cache { return &Cache{dir: dir, limit: limit} }

// Default returns the cache that the environment asks for.
var Default = sync.OnceValue(fromEnvironment)

func fromEnvironment() *Cache {
	dir, limit := os.Getenv(DirVariable), int64(defaultLimit)
	if text := strings.TrimSpace(os.Getenv(SizeVariable)); text != "" {
		if mb, err := strconv.ParseUint(text, 10, 40); err == nil {
			limit = int64(mb) << 20
		} else {
			slog.Warn("anywarp: ignoring a size that is not a whole number of megabytes", SizeVariable, text)
		}
	}
	if strings.EqualFold(strings.TrimSpace(dir), "off") || limit == 0 {
		return nil
	}
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return nil
		}
		dir = filepath.Join(user, "anywarp", "kernels")
	}
	return New(dir, limit)
}

func (c *Cache) path(key Key) string { return filepath.Join(c.dir, hex.EncodeToString(key[:])+suffix) }

func preamble(key Key, data []byte) []byte {
	hash := sha256.New()
	hash.Write(key[:])
	hash.Write(data)
	return hash.Sum([]byte(header))
}

// Get returns an entry, or nil if there is no sound one.
func (c *Cache) Get(key Key) []byte {
	if c == nil {
		return nil
	}
	const start = len(header) + sha256.Size
	entry, err := os.ReadFile(c.path(key))
	if err != nil || len(entry) < start || !bytes.Equal(entry[:start], preamble(key, entry[start:])) {
		return nil
	}
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now()) // it is then the last to be evicted
	return entry[start:]
}

// Put adds or replaces an entry, if it can.
func (c *Cache) Put(key Key, data []byte) {
	if c == nil {
		return
	}
	entry := append(preamble(key, data), data...)
	if int64(len(entry)) > c.limit || c.write(c.path(key), entry) != nil {
		return
	}
	if c.room.Add(-int64(len(entry))) < 0 {
		c.room.Store(c.trim())
	}
}

func (c *Cache) write(path string, entry []byte) error {
	// Entries are code that will run, so the folder is the user's alone.
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(c.dir, filepath.Base(path)+".*"+unfinished)
	if err != nil {
		return err
	}
	_, err = file.Write(entry)
	if err = cmp.Or(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
