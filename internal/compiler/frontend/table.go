package frontend

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/loader"
)

// A table is a package variable, copied into the kernel from its source.
type table struct {
	data   *ir.Data
	memory types.Type // for a slice, its backing array
}

func (l *lowerer) global(v *types.Var) value {
	t := types.Unalias(v.Type())
	if _, used := l.usedTables[v]; !used {
		l.usedTables[v] = l.b.Pos
	}
	if pos, written := l.Writes[v]; written {
		l.refuse("package variable "+v.Name(), "it is assigned at "+l.Pos(pos).String()+", so pass it as an argument")
	}
	if l.tables[v] == nil {
		l.tables[v] = l.newTable(v, t)
	}
	tab := l.tables[v]
	place := value{typ: tab.memory, addr: l.b.Append(&ir.Instr{Op: ir.Table, Data: tab.data}, ir.Ptr)[0]}
	if is[*types.Slice](t) {
		return l.sequenceOf(place).as(t)
	}
	return place
}

func (l *lowerer) newTable(v *types.Var, t types.Type) *table {
	// A lone number is far more often a setting than a table, and a kernel
	// would go on using its first value in silence.
	literal, ok := l.Initializers[v].(*ast.CompositeLit)
	if !ok {
		l.refuse("package variable "+v.Name(), "make it a constant or a table written as a literal, or pass it as an argument")
	}
	l.requireResolved(literal)

	// The elements must fold to constants, so what they build is of no use.
	folder := newLowerer(l.session, &ir.Func{})
	folder.at(literal.Pos())
	_, memory := folder.partsOf(t, literal)
	data := &ir.Data{Name: v.Name(), Bytes: make([]byte, folder.sizeOf(memory))}
	folder.fill(data.Bytes, t, literal)
	return &table{data, memory}
}

func (l *lowerer) fill(memory []byte, t types.Type, literal *ast.CompositeLit) {
	parts, _ := l.partsOf(t, literal)
	for _, p := range parts {
		if nested, ok := p.expr.(*ast.CompositeLit); ok && (is[*types.Array](p.typ) || is[*types.Struct](p.typ)) {
			l.fill(memory[p.offset:], p.typ, nested)
			continue
		}
		l.requirePlain(p.typ, "an element of a package table")
		element := l.evalAs(p.typ, p.expr)
		for i, f := range l.leavesOf(p.typ) {
			if !element.leaves[i].IsConst {
				l.at(p.expr.Pos())
				l.refuse("a table whose elements are computed", "write them as constants, or pass the table as an argument")
			}
			ir.WriteBits(memory[p.offset+f.offset:], f.typ.Size(), element.leaves[i].Bits)
		}
	}
}

// checkTables refuses a table that host code might have changed through a
// pointer or a slice. Device code cannot, as the optimiser refuses such stores.
func (l *lowerer) checkTables() {
	for v, use := range l.usedTables {
		for _, alias := range l.Exposures(v) {
			if !l.Trusted(alias.Pos) && !l.isDeviceCode(alias) {
				l.b.Pos = use
				l.refuse("package variable "+v.Name(), "code at "+l.Pos(alias.Pos).String()+" could change it, so pass it as an argument")
			}
		}
	}
}

func (l *lowerer) isDeviceCode(alias loader.Alias) bool {
	for f := range l.reached {
		if f.Pos() <= alias.Pos && alias.Pos < f.End() {
			return true
		}
	}
	f, ok := alias.Within.(*ast.FuncDecl)
	return ok && slices.ContainsFunc(f.Type.Params.List, func(param *ast.Field) bool {
		return isThread(types.Unalias(l.Info.TypeOf(param.Type)))
	})
}
