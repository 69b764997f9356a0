package main

import (
	"fmt"

	"github.com/anywarp/anywarp/internal/gpubin"
	"github.com/anywarp/anywarp/internal/inspect"
)

type inspectDocument struct {
	Version    int               `json:"anywarp_inspect"`
	Files      []inspectedFile   `json:"files"`
	Missing    []inspect.Missing `json:"missing"`
	Judgements []judgement       `json:"judgements"`
}

type judgement struct {
	inspect.Judgement
	Culprits []string `json:"culprits"`
}

type inspectedFile struct {
	Path         string          `json:"path"`
	Format       gpubin.Format   `json:"format,omitempty"`
	Given        bool            `json:"given"`
	Error        string          `json:"error,omitempty"`
	Units        []inspectedUnit `json:"units"`
	Needs        []inspectedNeed `json:"needs,omitempty"`
	Alternatives []inspectedFile `json:"alternatives,omitempty"`
}

type inspectedNeed struct {
	Name string `json:"name"`
	By   string `json:"by"`
	Path string `json:"path,omitempty"`
}

type inspectedUnit struct {
	Format      gpubin.Format    `json:"format"`
	Member      string           `json:"member,omitempty"`
	Section     string           `json:"section,omitempty"`
	Offset      int64            `json:"offset_bytes"`
	Relocatable bool             `json:"relocatable,omitempty"`
	Embedded    bool             `json:"embedded,omitempty"`
	NoKernels   bool             `json:"no_kernels,omitempty"`
	Images      []inspectedImage `json:"images"`
}

type inspectedImage struct {
	Kind           gpubin.Kind `json:"kind"`
	Target         string      `json:"target,omitempty"`
	Triple         string      `json:"triple,omitempty"`
	Version        string      `json:"version,omitempty"`
	GenericVersion int         `json:"generic_version,omitempty"`
	WarpSizes      []int       `json:"warp_sizes,omitempty"`
	Compression    string      `json:"compression,omitempty"`
	Size           int64       `json:"size_bytes"`
}

func (in inspection) document() inspectDocument {
	doc := inspectDocument{Version: inspectVersion, Files: []inspectedFile{}, Missing: append([]inspect.Missing{}, in.Missing...), Judgements: []judgement{}}
	for _, f := range in.Files {
		doc.Files = append(doc.Files, describeFile(f))
	}
	for _, j := range in.judgements {
		culprits := []string{}
		for _, v := range j.Culprits() {
			culprits = append(culprits, v.Path)
		}
		doc.Judgements = append(doc.Judgements, judgement{j, culprits})
	}
	return doc
}

func describeFile(f *inspect.File) inspectedFile {
	file := inspectedFile{Path: f.Path, Format: f.Format, Given: f.Given, Error: f.Error, Units: []inspectedUnit{}}
	for _, alternative := range f.Alternatives {
		file.Alternatives = append(file.Alternatives, describeFile(alternative))
	}
	if f.Alternatives != nil { // all that a set has is theirs
		return file
	}
	for _, u := range f.Units {
		file.Units = append(file.Units, describeUnit(u))
	}
	for _, n := range f.Needs {
		need := inspectedNeed{Name: n.Name, By: n.From.Path}
		if n.To != nil {
			need.Path = n.To.Path
		}
		file.Needs = append(file.Needs, need)
	}
	return file
}

func describeUnit(u gpubin.Unit) inspectedUnit {
	unit := inspectedUnit{
		Format: u.Format, Member: u.Member, Section: u.Section, Offset: u.Offset,
		Relocatable: u.Relocatable, Embedded: u.Embedded, NoKernels: u.NoKernels,
	}
	for _, i := range u.Images {
		image := inspectedImage{
			Kind: i.Kind, Target: inspect.TargetName(i), Triple: i.Triple,
			GenericVersion: i.GenericVersion, WarpSizes: i.WarpSizes, Compression: i.Compression, Size: i.Size,
		}
		if i.Version.Major > 0 {
			image.Version = fmt.Sprintf("%d.%d", i.Version.Major, i.Version.Minor)
		}
		unit.Images = append(unit.Images, image)
	}
	return unit
}
