package fsa_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/fsa"
)

func TestSymbolTable(t *testing.T) {
	symbols := symbolsOfText(t, "\ufeff#0\t2147483647\r\n\r\n <eps>  0 \r\n\u00a0 3\r\n<eps> 0")
	if err := symbols.Add("12", 1); err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := symbols.Write(&text); err != nil || text.String() != "<eps> 0\n12 1\n\u00a0 3\n#0 2147483647\n" {
		t.Errorf("wrote %q, with %v", text.String(), err)
	}
	if labels := symbols.Labels(); !slices.Equal(labels, []int32{0, 1, 3, 2147483647}) {
		t.Errorf("the labels are %v", labels)
	}
	for _, table := range []*fsa.Symbols{symbols, new(fsa.Symbols), nil} {
		_, hasLabel := table.Label("absent")
		if _, hasSymbol := table.Symbol(2); hasLabel || hasSymbol {
			t.Errorf("%v holds what was never added", table)
		}
	}
}

func TestSymbolTableErrors(t *testing.T) {
	for line, want := range map[string]string{
		"  5":          "a symbol and its label",
		"new york 5":   "a symbol and its label",
		"5 b":          "the symbol comes first",
		"b 2147483648": "32-bit",
		"b -1":         "negative",
		"a 2":          `"a" has the label 1 already`,
		"b 1":          `1 has the symbol "a" already`,
	} {
		_, err := fsa.ReadSymbols(strings.NewReader("a 1\n" + line))
		wantTextError(t, err, "line 2:", want)
	}
	for _, symbol := range []string{"", "a b", "a\n"} {
		wantTextError(t, new(fsa.Symbols).Add(symbol, 1), "is empty, or holds")
	}
}
