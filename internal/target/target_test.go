package target

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseList(t *testing.T) {
	for list, want := range map[string]string{
		"sm_90":                              "[sm_90]",
		" SM_90 ;gfx90A:XNACK-,\r\n sm_90, ": "[sm_90 gfx90a:xnack-]",
		"gfx90a:xnack-:sramecc+":             "[gfx90a:sramecc+:xnack-]",
		"gfx94X-dcgpu gfx936":                "[gfx942 gfx936]",
		"gfx94X-dcgpu:xnack+":                "[gfx942:xnack+]",
		"gfx110X-dgpu":                       "[gfx1100 gfx1101 gfx1102]",
		"gfx110X-all":                        "[gfx1100 gfx1101 gfx1102 gfx1103]",
		"gfx120X-all":                        "[gfx1200 gfx1201]",
		"igpu-all":                           "[gfx1103 gfx1150 gfx1151]",
		"dcgpu-all":                          "[gfx908 gfx90a gfx942 gfx950 gfx1250]",
	} {
		if ids, err := ParseList(list); err != nil || fmt.Sprint(ids) != want {
			t.Errorf("%q gave %v, %v; want %s", list, ids, err, want)
		}
	}
}

func TestParseListRefuses(t *testing.T) {
	for list, want := range map[string]string{
		",;":                   "is empty",
		"gfx999":               `unknown architecture "gfx999"`,
		"gfx9-generic":         "unknown architecture",
		"-all":                 "unknown architecture",
		":xnack-":              "unknown architecture",
		"../gfx90a":            "unknown architecture",
		"gfx90a:xnack":         "is not one of",
		"gfx90a:xnack+-":       "is not one of",
		"gfx90a:":              "is not one of",
		"gfx1100:xnack-":       "gfx1100 has no xnack setting",
		"sm_90:sramecc+":       "has no sramecc setting",
		"gfx90a:xnack-:xnack+": "xnack is set twice",
	} {
		if ids, err := ParseList(list); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, %v; want an error with %q", list, ids, err, want)
		}
	}
}

func mustParse(t *testing.T, text string) ID {
	t.Helper()
	id, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func TestFacts(t *testing.T) {
	for text, want := range map[string]string{
		"sm_120":                 "NVIDIA 32 120",
		"gfx906":                 "AMD 64 0",
		"gfx1201":                "AMD 32 0",
		"gfx936:sramecc+:xnack-": "Hygon 64 0",
		"gfx1310:xnack-":         " 0 0", // newer than the table
	} {
		id := mustParse(t, text)
		if got := fmt.Sprintf("%s %d %d", id.Vendor(), id.WarpSize(), id.SM()); got != want || id.String() != text {
			t.Errorf("%s is %s, %q; want %q", text, id, got, want)
		}
	}
}

// AMD's are the addressable local memory that LLVM gives each processor.
func TestSharedBytes(t *testing.T) {
	for processor, kib := range map[string]int{"sm_90": 48, "gfx936": 64, "gfx942": 64, "gfx950": 160, "gfx1201": 64, "gfx1250": 320} {
		if got := mustParse(t, processor).SharedBytes(); got != kib<<10 {
			t.Errorf("%s has %d bytes, want %d KiB", processor, got, kib)
		}
	}
}

func TestRunsOn(t *testing.T) {
	device := mustParse(t, "gfx90a:sramecc+:xnack-")
	for built, want := range map[string]bool{
		"gfx90a": true, "gfx90a:xnack-": true, "gfx90a:sramecc+:xnack-": true,
		"gfx90a:xnack+": false, "gfx90a:sramecc-": false, "gfx908": false,
	} {
		if got := mustParse(t, built).RunsOn(device); got != want {
			t.Errorf("%s on %s: got %v", built, device, got)
		}
	}
}

func TestGenericTargetsCoverOnlyProcessorsOfTheTable(t *testing.T) {
	for generic, members := range generics {
		for _, name := range strings.Fields(members) {
			if id := (ID{Processor: name}); id.Vendor() != AMD || id.Generic() != generic {
				t.Errorf("%s is %q's, and under %q; want AMD's, under %s", name, id.Vendor(), id.Generic(), generic)
			}
		}
	}
}
