package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
)

type fakeDevice struct {
	backend.Device
	backend, kind string
	byName        bool
	openErr       error
}

func (d fakeDevice) Info() backend.Info {
	return backend.Info{Backend: d.backend, Kind: d.kind, ByName: d.byName}
}
func (d fakeDevice) Open() error                        { return d.openErr }
func (d fakeDevice) NewStream() (backend.Stream, error) { return nil, nil }

var (
	errAbsent = fmt.Errorf("%w: no driver", backend.ErrAbsent)
	errBroken = errors.New("driver mismatch")
)

// A machine has two GPUs, unless its errors say otherwise.
type machine struct {
	listErr, openErr error
	loaded           []string
}

func (m *machine) catalog() *Catalog {
	list := func(name string, err error, devices ...backend.Device) func() ([]backend.Device, error) {
		return func() ([]backend.Device, error) {
			m.loaded = append(m.loaded, name)
			if err != nil {
				return nil, err
			}
			return devices, nil
		}
	}
	gpu := fakeDevice{backend: "card", kind: "gpu", openErr: m.openErr}
	return newCatalog([]source{
		{backends: []string{"sim32", "sim64"}, byName: true, list: list("sim", nil,
			fakeDevice{backend: "sim32", kind: "gpu"}, fakeDevice{backend: "sim64", kind: "gpu"})},
		{backends: []string{"host"}, kinds: []string{"cpu"}, list: list("host", nil, fakeDevice{backend: "host", kind: "cpu"})},
		{backends: []string{"card"}, kinds: []string{"gpu"}, list: list("card", m.listErr, gpu, gpu)},
		{backends: []string{"future"}, byName: true, list: list("future", errAbsent)},
	})
}

func choose(c *Catalog, filter string) (string, error) {
	q, err := c.Open(filter)
	if err != nil {
		return "", err
	}
	return q.Device().String(), q.Close()
}

func checkChoice(t *testing.T, c *Catalog, filter, want string) {
	t.Helper()
	if got, err := choose(c, filter); got != want || err != nil {
		t.Errorf("Open(%q) = %s, %v; want %s", filter, got, err, want)
	}
}

func checkError(t *testing.T, c *Catalog, filter string, parts ...string) error {
	t.Helper()
	_, err := choose(c, filter)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("Open(%q) gave error %v, want one that says %q", filter, err, part)
		}
	}
	return err
}

func TestFilters(t *testing.T) {
	t.Setenv(Variable, "")
	c := new(machine).catalog()
	for filter, want := range map[string]string{
		"":                 "card:gpu:0",
		"  ":               "card:gpu:0",
		"gpu":              "card:gpu:0",
		"gpu:1":            "card:gpu:1",
		" 01 : GPU :Card ": "card:gpu:1",
		"card::1,":         "card:gpu:1",
		"0":                "host:cpu:0",
		"cpu":              "host:cpu:0",
		"host,card":        "card:gpu:0",
		"card:7,host":      "host:cpu:0",
		"future,host":      "host:cpu:0",
		"sim64":            "sim64:gpu:0",
		"sim64:gpu:0":      "sim64:gpu:0",
		"sim32:1,gpu:0":    "card:gpu:0",
	} {
		checkChoice(t, c, filter, want)
	}
}

func TestBadFilters(t *testing.T) {
	c := new(machine).catalog()
	for filter, parts := range map[string][]string{
		"Crad:0":    {`unknown word "Crad"`, "host, card, future", "gpu, cpu, accelerator"},
		"host,-1":   {`unknown word "-1"`},
		"card:host": {`"card" and "host" are both backends`},
		"0:1":       {"both numbers"},
		":,":        {"names no backend"},
	} {
		if err := checkError(t, c, filter, parts...); errors.Is(err, ErrNoDevice) {
			t.Errorf("malformed %q gave ErrNoDevice", filter)
		}
	}
	for filter, part := range map[string]string{
		"card:2":                  "host:cpu:0, card:gpu:0, card:gpu:1",
		"host:gpu":                `"host:gpu"`,
		"future":                  "future: not present: no driver",
		"99999999999999999999999": "the devices are",
	} {
		if err := checkError(t, c, filter, part); !errors.Is(err, ErrNoDevice) {
			t.Errorf("Open(%q) gave %v, want ErrNoDevice", filter, err)
		}
	}
}

func TestVariable(t *testing.T) {
	c := new(machine).catalog()
	t.Setenv(Variable, "HOST")
	checkChoice(t, c, "", "host:cpu:0")
	checkChoice(t, c, "gpu", "card:gpu:0")
	for _, value := range []string{"hots", "card:5"} {
		t.Setenv(Variable, value)
		_ = checkError(t, c, "", value, "from ANYWARP_DEVICE")
	}
}

func TestOnlyReachableBackendsLoad(t *testing.T) {
	t.Setenv(Variable, "")
	for filter, want := range map[string][]string{
		"host": {"host"}, "cpu": {"host"}, "gpu": {"card"}, "sim32": {"sim"}, "": {"card"},
	} {
		var m machine
		c := m.catalog()
		first, err1 := c.Open(filter)
		second, err2 := c.Open(filter)
		if err := errors.Join(err1, err2); err != nil {
			t.Fatal(err)
		}
		if first == second || first.Device() != second.Device() {
			t.Errorf("Open(%q) twice did not give two queues on one device", filter)
		}
		if !slices.Equal(m.loaded, want) {
			t.Errorf("Open(%q) loaded %v, want %v", filter, m.loaded, want)
		}
	}
}

func captureLog(t *testing.T) *bytes.Buffer {
	logged, before := new(bytes.Buffer), log.Writer()
	log.SetOutput(logged) // where slog's default handler writes
	t.Cleanup(func() { log.SetOutput(before) })
	return logged
}

func TestAbsentGPU(t *testing.T) {
	t.Setenv(Variable, "")
	logged := captureLog(t)
	c := (&machine{listErr: errAbsent}).catalog()
	checkChoice(t, c, "", "host:cpu:0")
	checkChoice(t, c, "card,host", "host:cpu:0")
	if err := checkError(t, c, "card", "card: not present: no driver"); !errors.Is(err, ErrNoDevice) {
		t.Errorf("got %v, want ErrNoDevice", err)
	}
	if logged.Len() > 0 {
		t.Errorf("logged %q", logged)
	}
	if devices, missing := c.List(); len(devices) != 3 || len(missing) != 2 || missing[0].Unusable() || missing[1].Unusable() {
		t.Errorf("List = %v, %v", devices, missing)
	}
}

func TestUnusableGPU(t *testing.T) {
	t.Setenv(Variable, "")
	for _, m := range []machine{{listErr: errBroken}, {openErr: errBroken}} {
		logged := captureLog(t)
		c := m.catalog()
		if err := checkError(t, c, "", "ANYWARP_DEVICE=host"); !errors.Is(err, errBroken) || errors.Is(err, ErrNoDevice) {
			t.Errorf("got %v, want the reason and not ErrNoDevice", err)
		}
		_ = checkError(t, c, "gpu", "driver mismatch")
		_ = checkError(t, c, "card,future", "driver mismatch")
		checkChoice(t, c, "host", "host:cpu:0")
		checkChoice(t, c, "card,host", "host:cpu:0")
		checkChoice(t, c, "card,host", "host:cpu:0")
		if text := logged.String(); strings.Count(text, "WARN") != 1 || !strings.Contains(text, "driver mismatch") {
			t.Errorf("logged %q, want one warning with the reason", text)
		}
	}
}

func TestUnusableHostIsNotRecommended(t *testing.T) {
	broken := func() ([]backend.Device, error) { return nil, errBroken }
	_, err := choose(newCatalog([]source{{backends: []string{"host"}, list: broken}}), "host")
	if !errors.Is(err, errBroken) || strings.Contains(err.Error(), "choose the CPU") {
		t.Errorf("got %v, want the reason alone", err)
	}
}
