package ir

import (
	"fmt"
	"strings"
)

// String prints the function, for people to read.
func (f *Func) String() string {
	p := printer{values: map[*Value]int{}, labels: map[*Instr]int{}}
	p.printf("func %s(%s) {\n", f.Name, p.define(f.Body.Params))
	p.region(f.Body, "\t")
	p.WriteString("}\n")
	return p.String()
}

type printer struct {
	strings.Builder
	values map[*Value]int
	labels map[*Instr]int
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(&p.Builder, format, args...) }

func (p *printer) region(r *Region, indent string) {
	for _, in := range r.Instrs {
		p.WriteString(indent)
		if len(in.Results) > 0 {
			p.printf("%s = ", p.define(in.Results))
		}
		p.WriteString(in.Op.String() + p.detail(in))
		if len(in.Args) > 0 {
			p.WriteString(" " + join(in.Args, p.use))
		}
		for i, nested := range in.Regions {
			if i > 0 {
				p.WriteString(" else")
			}
			if len(nested.Params) > 0 {
				p.printf(" as (%s)", p.define(nested.Params))
			}
			p.WriteString(" {\n")
			p.region(nested, indent+"\t")
			p.WriteString(indent + "}")
		}
		p.WriteString("\n")
	}
}

func (p *printer) detail(in *Instr) string {
	switch {
	case len(in.Regions) > 0:
		p.labels[in] = len(p.labels)
		return fmt.Sprintf(" L%d", p.labels[in])
	case in.Target != nil:
		return fmt.Sprintf(" L%d", p.labels[in.Target])
	case in.Op == Call:
		return " " + in.Callee.Name
	case in.Op == Table:
		return " " + in.Data.Name
	case in.Op == Check:
		return " " + in.Site.Pos.String()
	case in.Op.IsAccess() && in.Space != GlobalSpace:
		return "." + in.Space.String()
	case len(in.Args) == 0 && len(in.Results) > 0:
		return fmt.Sprintf(" %d", in.Imm)
	}
	return ""
}

func (p *printer) define(values []*Value) string {
	return join(values, func(v *Value) string {
		p.values[v] = len(p.values)
		return p.use(v) + " " + v.Type.String()
	})
}

func (p *printer) use(v *Value) string {
	switch n, defined := p.values[v]; {
	case defined:
		return fmt.Sprintf("v%d", n)
	case !v.IsConst:
		return "undefined"
	case v.Type == Bool:
		return fmt.Sprint(v.Bits != 0)
	case v.Type.IsFloat():
		in, _ := floatCodec(v.Type)
		return fmt.Sprint(in(v.Bits))
	case v.Type.IsSigned():
		return fmt.Sprint(int64(v.Bits))
	}
	return fmt.Sprint(v.Bits)
}

func join(values []*Value, text func(*Value) string) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = text(v)
	}
	return strings.Join(texts, ", ")
}
