package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/catalog"
	"github.com/anywarp/anywarp/internal/engine"
)

// A lister is a catalog of devices.
type lister interface {
	List() ([]*engine.Device, []catalog.Missing)
}

func newDevicesCommand(devices lister) *cobra.Command {
	var full, asJSON bool
	cmd := &cobra.Command{
		Use:   "devices",
		Short: "List the devices, and say why any backend has none",
		Long: "List the devices, and say why any backend has none.\n\n" +
			"To choose a device, pass its filter to device.Open or set " + catalog.Variable + " to it.",
		Example:           "  anywarp devices --full\n  anywarp devices --json | jq -r '.devices[].filter'",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			found := takeInventory(devices)
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), found)
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), found.text(full))
			return err
		},
	}
	cmd.Flags().BoolVar(&full, "full", false, "add each device's driver and limits")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print everything as JSON")
	return cmd
}

type inventory struct {
	Version   int              `json:"anywarp_devices"`
	Devices   []foundDevice    `json:"devices"`
	Libraries []foundLibrary   `json:"libraries,omitempty"`
	Missing   []missingBackend `json:"missing"`
}

type foundDevice struct {
	Filter          string `json:"filter"`
	Backend         string `json:"backend"`
	Kind            string `json:"kind"`
	Name            string `json:"name"`
	Arch            string `json:"arch"`
	Driver          string `json:"driver"`
	WarpSize        int    `json:"warp_size"`
	Memory          int64  `json:"memory_bytes"`
	Units           int    `json:"units"`
	MaxUnitThreads  int    `json:"max_unit_threads"`
	MaxBlockThreads int    `json:"max_block_threads"`
	MaxGridBlocks   [3]int `json:"max_grid_blocks"`
	MaxSharedBytes  int    `json:"max_shared_bytes"`
}

type missingBackend struct {
	Backend  string `json:"backend"`
	Reason   string `json:"reason"`
	Unusable bool   `json:"unusable"` // its hardware is present
	// Integrated says that this hardware came with the processor.
	Integrated bool `json:"integrated,omitempty"`
}

func takeInventory(from lister) inventory {
	devices, missing := from.List()
	found := inventory{Version: devicesVersion, Devices: []foundDevice{}, Libraries: findLibraries(devices), Missing: []missingBackend{}}
	for _, d := range devices {
		i := d.Info()
		found.Devices = append(found.Devices, foundDevice{
			Filter: d.String(), Backend: i.Backend, Kind: i.Kind, Name: i.Name, Arch: i.Arch, Driver: i.Driver,
			WarpSize: i.WarpSize, Memory: i.Memory, Units: i.Units,
			MaxUnitThreads: i.UnitThreads, MaxBlockThreads: i.BlockThreads,
			MaxGridBlocks: i.GridBlocks, MaxSharedBytes: i.SharedBytes,
		})
	}
	for _, m := range missing {
		reason := strings.TrimPrefix(m.Reason.Error(), m.Backend+": ")
		found.Missing = append(found.Missing, missingBackend{m.Backend, reason, m.Unusable(), errors.Is(m.Reason, backend.ErrIntegrated)})
	}
	return found
}

func (found inventory) text(full bool) string {
	var sections []string
	if full {
		for _, d := range found.Devices {
			sections = append(sections, d.details())
		}
	} else {
		rows := []string{"FILTER\tNAME\tARCH\tWARP\tMEMORY"}
		for _, d := range found.Devices {
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%d\t%s", d.Filter, d.Name, d.Arch, d.WarpSize, engine.FormatBytes(d.Memory)))
		}
		sections = append(sections, table(rows))
	}

	if len(found.Libraries) > 0 {
		sections = append(sections, librariesText(found.Libraries, full))
	}
	if len(found.Missing) > 0 {
		rows := []string{"MISSING\tREASON"}
		for _, m := range found.Missing {
			if m.Unusable {
				m.Reason = "present but unusable: " + m.Reason
			}
			rows = append(rows, m.Backend+"\t"+m.Reason)
		}
		sections = append(sections, table(rows))
	}
	return strings.Join(sections, "\n")
}

func (d foundDevice) details() string {
	var rows []string
	add := func(label string, value any) {
		if value != "" {
			rows = append(rows, fmt.Sprintf("  %s\t%v", label, value))
		}
	}
	add("Name", d.Name)
	add("Architecture", d.Arch)
	add("Driver", d.Driver)
	add("Warp size", d.WarpSize)
	add("Memory", engine.FormatBytes(d.Memory))
	add("Units", d.Units)
	add("Threads per unit", d.MaxUnitThreads)
	add("Threads per block", d.MaxBlockThreads)
	add("Blocks per grid", fmt.Sprintf("%d x %d x %d", d.MaxGridBlocks[0], d.MaxGridBlocks[1], d.MaxGridBlocks[2]))
	add("Shared memory per block", engine.FormatBytes(int64(d.MaxSharedBytes)))
	return d.Filter + "\n" + table(rows)
}
