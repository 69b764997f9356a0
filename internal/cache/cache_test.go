package cache

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func numbered(n, size int) (Key, []byte) {
	return KeyOf(fmt.Sprint(n)), bytes.Repeat([]byte{byte(n)}, size)
}

func weigh(t *testing.T, dir, pattern string) (total int64) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, pattern))
	must(t, err)
	for _, file := range files {
		info, err := os.Stat(file)
		must(t, err)
		total += info.Size()
	}
	return total
}

func TestKeysKeepTheirPartsApart(t *testing.T) {
	if KeyOf("ab", "c") == KeyOf("a", "bc") || KeyOf("a") == KeyOf("a", "") {
		t.Error("different parts gave one key")
	}
}

// Users keep their caches across upgrades.
func TestReadsTheFirstFormat(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	if got := New(dir, 1<<20).Get(KeyOf("source", "gfx942")); string(got) != "code" {
		t.Errorf("got %q", got)
	}
}

func TestCorruptEntryIsAMissUntilReplaced(t *testing.T) {
	c := New(t.TempDir(), 1<<20)
	key, data := numbered(1, 100)
	otherKey, otherData := numbered(2, 100)
	c.Put(key, data)
	c.Put(otherKey, otherData)
	sound, err := os.ReadFile(c.path(key))
	must(t, err)
	misplaced, err := os.ReadFile(c.path(otherKey))
	must(t, err)

	damaged := [][]byte{misplaced, make([]byte, len(sound)), append(slices.Clone(sound), 0)}
	for i := range sound {
		flipped := slices.Clone(sound)
		flipped[i] ^= 1
		damaged = append(damaged, flipped, sound[:i])
	}
	for _, entry := range damaged {
		must(t, os.WriteFile(c.path(key), entry, 0o600))
		if got := c.Get(key); got != nil {
			t.Fatalf("%q gave %q", entry, got)
		}
	}
	if c.Put(key, data); !bytes.Equal(c.Get(key), data) {
		t.Error("the entry was not replaced")
	}
}

func TestEvictsWhatWasUsedLongestAgo(t *testing.T) {
	const limit, size = 64 << 10, 1 << 10
	dir := t.TempDir()
	foreign := filepath.Join(dir, "thesis.kernel")
	must(t, os.WriteFile(foreign, nil, 0o600))
	must(t, os.Chtimes(foreign, time.Time{}, time.Unix(1, 0)))
	c := New(dir, limit)
	favourite, _ := numbered(0, size)
	for n := range 200 {
		key, data := numbered(n, size)
		c.Put(key, data)
		must(t, os.Chtimes(c.path(key), time.Time{}, time.Unix(int64(1000+n), 0)))
		if total := weigh(t, dir, "*"); c.Get(favourite) == nil || total > limit {
			t.Fatalf("after %d entries the cache holds %d bytes, or lost the one in use", n, total)
		}
	}
	old, _ := numbered(100, size)
	recent, _ := numbered(160, size)
	if _, err := os.Stat(foreign); err != nil || c.Get(old) != nil || c.Get(recent) == nil {
		t.Errorf("the wrong files were evicted (%v)", err)
	}
	if c.Put(numbered(1, 2*limit)); c.Get(recent) == nil || weigh(t, dir, "*") > limit {
		t.Error("an entry larger than the cache displaced the rest")
	}
}

// A file in the folder's place refuses even the superuser, as permissions do not.
func TestFolderThatCannotBeWritten(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home")
	must(t, os.WriteFile(home, nil, 0o400))
	key, data := numbered(1, 10)
	for _, c := range []*Cache{New(filepath.Join(home, "cache"), 1<<20), nil} {
		if c.Put(key, data); c.Get(key) != nil {
			t.Error("an entry came from nowhere")
		}
	}
}

func TestEnvironment(t *testing.T) {
	for _, c := range []struct {
		dir, size string
		want      *Cache
	}{
		{"here", "", New("here", defaultLimit)},
		{"here", " 3 ", New("here", 3<<20)},
		{"here", "lots", New("here", defaultLimit)},
		{"here", "0", nil},
		{"OFF", "", nil},
	} {
		t.Setenv(DirVariable, c.dir)
		t.Setenv(SizeVariable, c.size)
		if got := fromEnvironment(); fmt.Sprint(got) != fmt.Sprint(c.want) {
			t.Errorf("%q and %q gave %v, want %v", c.dir, c.size, got, c.want)
		}
	}
}

const (
	churnVariable                   = "ANYWARP_TEST_CHURN"
	churnKeys, churnSize, churnRoom = 24, 256 << 10, 4 << 20
)

// churn reads and writes more entries than fit, until it is killed.
func churn(dir string) {
	c := New(dir, churnRoom)
	for n := os.Getpid(); ; n++ {
		key, data := numbered(n%churnKeys, churnSize)
		if got := c.Get(key); got != nil && !bytes.Equal(got, data) {
			os.Exit(3)
		}
		c.Put(key, data)
		fmt.Print(".")
	}
}

func TestSurvivesProcessesKilledAsTheyWrite(t *testing.T) {
	if dir := os.Getenv(churnVariable); dir != "" {
		churn(dir)
	}
	dir := t.TempDir()
	done := make(chan error)
	const processes = 8
	for i := range processes {
		cmd := exec.Command(os.Args[0], "-test.run", t.Name())
		cmd.Env = append(os.Environ(), churnVariable+"="+dir)
		progress, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		go func() {
			for range 2 * churnKeys {
				_, _ = progress.Read(make([]byte, 1)) // an early exit shows below
			}
			time.Sleep(time.Duration(i) * 100 * time.Microsecond)
			_ = cmd.Process.Kill()
			done <- cmd.Wait()
		}()
	}
	for range processes {
		if err := <-done; err == nil || strings.Contains(err.Error(), "status 3") {
			t.Errorf("a process read a wrong entry, or stopped by itself: %v", err)
		}
	}

	c := New(dir, churnRoom)
	for n := range churnKeys {
		key, data := numbered(n, churnSize)
		if _, err := os.Stat(c.path(key)); err == nil && !bytes.Equal(c.Get(key), data) {
			t.Errorf("entry %d is there, and is not whole", n)
		}
	}
	key, data := numbered(0, churnSize)
	must(t, os.WriteFile(c.path(key)+".1"+unfinished, data, 0o600)) // in case no kill left one
	leftovers, err := filepath.Glob(filepath.Join(dir, "*"+unfinished))
	must(t, err)
	for _, file := range leftovers {
		must(t, os.Chtimes(file, time.Time{}, time.Now().Add(-2*abandonedAfter)))
	}
	c.Put(key, data)
	if weigh(t, dir, "*"+unfinished) > 0 || weigh(t, dir, "*") > churnRoom || c.Get(key) == nil {
		t.Error("the next process did not tidy up")
	}
}
