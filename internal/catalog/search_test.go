package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
)

// A mixed machine has the shape of the real catalog: "card" is a native backend,
// "open" a slow and general one, and "zero" another name for the second's own GPUs.
type mixed struct {
	cards, open      []backend.Device
	cardErr, openErr error
	loaded           []string
}

var (
	nativeGPU = fakeDevice{backend: "card", kind: "gpu"}
	sameGPU   = fakeDevice{backend: "open", kind: "gpu", byName: true}
	ownGPU    = fakeDevice{backend: "open", kind: "gpu"}
	openCPU   = fakeDevice{backend: "open", kind: "cpu"}

	errIntegrated = fmt.Errorf("%w: no permission", backend.ErrIntegrated)
)

func all(devices ...backend.Device) []backend.Device { return devices }

func (m *mixed) catalog() *Catalog {
	list := func(name string, devices []backend.Device, err error) func() ([]backend.Device, error) {
		return func() ([]backend.Device, error) {
			m.loaded = append(m.loaded, name)
			return devices, err
		}
	}
	likely := func() bool {
		return m.openErr != nil || slices.ContainsFunc(m.open, func(d backend.Device) bool { return d.Info() == ownGPU.Info() })
	}
	narrow := func(listed []backend.Device, _ error) ([]backend.Device, error) {
		if slices.Contains(listed, backend.Device(ownGPU)) {
			return all(ownGPU), nil
		}
		return nil, errAbsent
	}
	return newCatalog([]source{
		{backends: []string{"card"}, kinds: []string{"gpu"}, list: list("card", m.cards, m.cardErr)},
		{backends: []string{"host"}, kinds: []string{"cpu"}, list: list("host", all(fakeDevice{backend: "host", kind: "cpu"}), nil)},
		{backends: []string{"open"}, list: list("open", m.open, m.openErr), likely: likely},
		{backends: []string{"zero"}, byName: true, within: "open", narrow: narrow},
	})
}

func TestRankingAndLoading(t *testing.T) {
	t.Setenv(Variable, "")
	both := mixed{cards: all(nativeGPU), open: all(openCPU, sameGPU, ownGPU)}
	noGPU := mixed{cardErr: errAbsent, open: all(openCPU, sameGPU)}
	for _, test := range []struct {
		machine              mixed
		filter, want, loaded string
	}{
		{both, "", "card:gpu:0", "card"},
		{both, "gpu", "card:gpu:0", "card"},
		{both, "open,card", "card:gpu:0", "card"},
		{both, "gpu:1", "open:gpu:1", "card open"},
		{both, "open", "open:gpu:0", "open"},
		{both, "zero:gpu:0", "open:gpu:1", "open"},
		{both, "cpu", "host:cpu:0", "host"},
		{both, "cpu:1", "open:cpu:0", "host open"},
		{mixed{cardErr: errAbsent, open: both.open}, "", "open:gpu:1", "card open"},
		{noGPU, "", "host:cpu:0", "card host"},
		{noGPU, "open:cpu,host", "host:cpu:0", "host"},
		{noGPU, "card", "", "card host"},
		{noGPU, "gpu", "", "card open host"},
		{noGPU, "zero", "", "open card host"},
	} {
		got, err := choose(test.machine.catalog(), test.filter)
		loaded := strings.Join(test.machine.loaded, " ")
		if got != test.want || loaded != test.loaded || errors.Is(err, ErrNoDevice) != (got == "") {
			t.Errorf("Open(%q) gave %q, %v and loaded %q; want %q and %q", test.filter, got, err, loaded, test.want, test.loaded)
		}
	}
}

func TestAnotherNameIsTheSameDevice(t *testing.T) {
	c := (&mixed{cardErr: errAbsent, open: all(openCPU, ownGPU)}).catalog()
	named, err := c.Open("zero")
	devices, _ := c.List()
	if err != nil || len(devices) != 3 || named.Device() != devices[2] {
		t.Errorf("opened %v, %v, and listed %v", named.Device(), err, devices)
	}
	_ = checkError(t, (&mixed{open: all(openCPU)}).catalog(), "zero", "zero: not present: no driver")
}

func TestWhatIsPassedOver(t *testing.T) {
	t.Setenv(Variable, "")
	shut := ownGPU
	shut.openErr = errIntegrated
	for name, test := range map[string]struct {
		machine      mixed
		filter, want string
		reason       error // of the failure, or of the warning
	}{
		"a platform beside one that works": {mixed{open: all(ownGPU), openErr: errBroken}, "", "open:gpu:0", errBroken},
		"the same, for a CPU by name":      {mixed{open: all(openCPU), openErr: errBroken}, "open", "open:cpu:0", errBroken},
		"a card, for the host":             {mixed{open: all(openCPU), openErr: errBroken}, "", "", errBroken},
		"a card, for a lesser GPU":         {mixed{cardErr: errBroken, open: all(ownGPU)}, "gpu", "", errBroken},
		"a card, with leave":               {mixed{cardErr: errBroken, open: all(ownGPU)}, "card,zero", "open:gpu:0", errBroken},
		"a lesser GPU":                     {mixed{cards: all(nativeGPU), openErr: errBroken}, "", "card:gpu:0", nil},
		"an integrated GPU with no driver": {mixed{openErr: errAbsent}, "", "host:cpu:0", nil},
		"one that is not listed":           {mixed{openErr: errIntegrated}, "", "host:cpu:0", errIntegrated},
		"one that does not open":           {mixed{open: all(shut)}, "", "host:cpu:0", errIntegrated},
		"one that was asked for":           {mixed{openErr: errIntegrated}, "gpu", "", errIntegrated},
	} {
		logged := captureLog(t)
		got, err := choose(test.machine.catalog(), test.filter)
		switch {
		case got != test.want:
			t.Errorf("%s: got %q, %v; want %q", name, got, err, test.want)
		case got == "" && (!errors.Is(err, test.reason) || errors.Is(err, ErrNoDevice)):
			t.Errorf("%s: got %v, want %v", name, err, test.reason)
		case got != "" && test.reason != nil && !strings.Contains(logged.String(), test.reason.Error()), test.reason == nil && logged.Len() > 0:
			t.Errorf("%s: logged %q, want the reason %v", name, logged, test.reason)
		}
	}
}
