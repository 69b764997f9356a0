package gpubin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/internal/lazy"
)

// An Entry is a kernel, as the code that holds it describes it.
type Entry struct {
	Symbol string
	Params []Param
	// Threads is the most in a block, and SharedBytes the static shared memory. Only code
	// objects give them here: NVIDIA's driver is asked, as it may have yet to compile.
	Threads, SharedBytes int
}

// A Param is one of a kernel's parameters.
type Param struct {
	Size  int
	Class Class
}

// A Class is what is known of a parameter's type. The zero Class is nothing.
type Class uint8

// The classes.
const (
	Pointer Class = iota + 1
	NotPointer
	Integer
	IntegerOrPointer
	Float
	Aggregate
)

// Entries lists the kernels of a module that is not compressed.
func (m Module) Entries() (entries []Entry, _ error) {
	if m.Kind == PTX {
		return ptxEntries(string(m.Code))
	}
	f, err := openELF(spanOf(m.Code))
	if err != nil {
		return nil, err
	}
	if m.Kind == Cubin {
		return f.cubinEntries()
	}
	err = f.eachDescribed(func(k *kernel) {
		entries = append(entries, Entry{string(k.name), slices.Clone(k.params), k.threads, k.SharedBytes})
	})
	return entries, err
}

var (
	ptxComment = lazy.Regexp(`//.*|/\*(?s:.*?)\*/|"[^"\n]*"`)
	// A list that is followed by a semicolon only declares the kernel.
	ptxEntry = lazy.Regexp(`\.entry\s+([\w$%]+)\s*(?:\(([^()]*)\))?\s*(;?)`)
	ptxType  = lazy.Regexp(`\.([busf])(8|16|32|64|128)\b`)
	ptxCount = lazy.Regexp(`\[\s*(\d{1,6})\s*\]\s*$`)
)

func ptxEntries(text string) (entries []Entry, _ error) {
	text = ptxComment().ReplaceAllString(text, " ")
	if strings.Count(text, "{") != strings.Count(text, "}") {
		return nil, errors.New("the PTX is cut short: its braces do not pair")
	}
	for _, match := range ptxEntry().FindAllStringSubmatch(text, -1) {
		entry := Entry{Symbol: match[1]}
		for declaration := range strings.FieldsFuncSeq(strings.TrimSpace(match[2]), func(r rune) bool { return r == ',' }) {
			p, err := ptxParam(declaration)
			if err != nil {
				return nil, fmt.Errorf("kernel %s: %w", entry.Symbol, err)
			}
			entry.Params = append(entry.Params, p)
		}
		if match[3] == "" {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func ptxParam(declaration string) (Param, error) {
	typ, count := ptxType().FindStringSubmatch(declaration), ptxCount().FindStringSubmatch(declaration)
	if typ == nil || count == nil && strings.Contains(declaration, "[") {
		return Param{}, fmt.Errorf("cannot tell the size of %.80q", strings.TrimSpace(declaration))
	}
	bits, _ := strconv.Atoi(typ[2])
	p := Param{Size: bits / 8}
	switch {
	case count != nil:
		n, _ := strconv.Atoi(count[1])
		p = Param{p.Size * n, Aggregate}
	case strings.Contains(declaration, ".ptr"):
		p.Class = Pointer
	case typ[1] == "f":
		p.Class = Float
	case typ[1] == "b": // which newer compilers write for every type
	case bits == 64:
		p.Class = IntegerOrPointer
	default:
		p.Class = Integer
	}
	return p, nil
}

// cubinEntries reads the section of attributes that each function has.
func (f *elfFile) cubinEntries() (entries []Entry, _ error) {
	sections, names, err := f.namedSections()
	if err != nil {
		return nil, err
	}
	table, err := names.read("the table of sections' names", 0, names.size)
	if err != nil {
		return nil, err
	}
	reading := allowance{verb: "read", limit: readRatio * f.size}
	// Only a kernel has a bank of constants, in which its parameters lie.
	banked := map[string]bool{}
	for _, s := range sections {
		name := cString(table, s.nameOffset)
		if err := reading.spend(uint64(len(name))); err != nil {
			return nil, err
		}
		if symbol, ok := strings.CutPrefix(string(name), ".nv.constant0."); ok {
			banked[symbol] = true
		}
	}
	for _, s := range sections {
		symbol, ok := strings.CutPrefix(string(cString(table, s.nameOffset)), ".nv.info.")
		if !ok || !banked[symbol] {
			continue
		}
		attributes, err := f.read("a kernel's attributes", s.offset, s.size)
		params, damage := cubinParams(attributes)
		if err := cmp.Or(err, damage, reading.spend(s.size)); err != nil {
			return nil, fmt.Errorf("kernel %s: %w", symbol, err)
		}
		entries = append(entries, Entry{Symbol: symbol, Params: params})
	}
	return entries, nil
}

func cubinParams(attributes []byte) ([]Param, error) {
	// The second is for kernels with more than 4 KB of parameters.
	const paramInfo, largeParamInfo, infoSize = 0x17, 0x45, 12
	sizes := map[int]int{}
	for name, value := range cubinAttributes(attributes) {
		switch {
		case len(value) != infoSize:
		case name == paramInfo:
			sizes[int(le.Uint16(value[4:]))] = int(le.Uint32(value[8:]) >> 18)
		case name == largeParamInfo:
			sizes[int(le.Uint16(value[4:]))] = int(le.Uint16(value[8:]))
		}
	}
	params := make([]Param, len(sizes))
	for ordinal, size := range sizes {
		if ordinal >= len(params) {
			return nil, errors.New("its list of parameters has gaps")
		}
		params[ordinal].Size = size
	}
	return params, nil
}
