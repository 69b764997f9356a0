package kernel_test

import (
	"math/bits"
	"testing"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/kernel/testdata/library"
	"github.com/anywarp/anywarp/kernel/testdata/library/nested"
	"github.com/anywarp/anywarp/kernel/testdata/other"
	"github.com/anywarp/anywarp/simt"
)

// run launches a kernel on one element, and returns what it makes of it. The
// simulator runs what was found in the source, where the host would run the func.
func run(t *testing.T, fn any, x int, args ...any) (int, error) {
	t.Helper()
	q, err := device.Open("sim32")
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, q.Close()) })
	k, err := kernel.New(fn)
	if err != nil {
		return 0, err
	}
	a := check.Upload(t, q, []int{x})
	if err := k.Launch(q, kernel.Over(1), append(args, a)...); err != nil {
		return 0, err
	}
	return check.Download(t, a)[0], nil
}

func TestFindsFuncs(t *testing.T) {
	unlike, _ := library.Unlike()
	for name, f := range map[string]func(int) int{
		"top level":                     library.Double,
		"another package":               other.Cube,
		"subdirectory":                  nested.Negate,
		"imports":                       library.UsesImports,
		"build constraints":             library.UsesVariant,
		"package variable":              library.Variable,
		"literal in a subdirectory":     nested.Literal,
		"literal on one line":           library.Literals[0],
		"literal on several":            library.Literals[1],
		"literal that starts inlined":   library.Literals[2],
		"literal around another":        library.Literals[3],
		"literal within another":        library.Nested(),
		"literal inlined here":          library.Inlinable(),
		"two types on one line":         unlike,
		"instantiation":                 library.Square[int],
		"literal in generic code":       library.GenericLiteral[int](),
		"instantiation in generic code": library.Instantiate[int](),
		"table lent twice":              library.Quadratic,
		"table sliced and lent":         library.Linear,
		"table sliced in a literal":     library.SlicesTable(),
	} {
		if got, err := run(t, library.Apply, 201, f); err != nil || got != f(201) {
			t.Errorf("%s: got %d, %v; want %d", name, got, err, f(201))
		}
	}
}

func inTestFile(x int) int { return x }

func TestExplainsFuncsItCannotFind(t *testing.T) {
	alike, _ := library.Alike()
	for _, c := range []struct {
		f     func(int) int
		words []string
	}{
		{nil, []string{"argument 1", "nil"}},
		{alike, []string{"library.go:", "each on its own lines"}},
		{library.Capturing(1), []string{"library.go:", "captures offset", "pass it as an argument"}},
		{library.Hidden[int8], []string{"library.go:", "type argument T"}},
		{library.Offset(1).Add, []string{"Offset.Add is a method", "receiver as an argument"}},
		{library.Unregistered, []string{"Unregistered is not in the files", "embed its file"}},
		{library.UsesHostFile, []string{"library.go:", "undefined: Unregistered"}},
		{library.UnregisteredLiteral, []string{"unregistered.go:5", "not registered"}},
		{library.InstantiateUnregistered[int](), []string{"unregistered.go:7", "not registered"}},
		{inTestFile, []string{"inTestFile", "kernel.Register"}},
		{func(x int) int { return x }, []string{"kernel_test.go:", "_test.go files are never read"}},
	} {
		_, err := run(t, library.Apply, 0, c.f)
		check.Fails(t, err, append(c.words, "kernel: Apply: ")...)
	}
}

// Go compiles one body for all type arguments of one shape, so code alone does not tell them apart.
func TestInstantiationsStayApart(t *testing.T) {
	type (
		wide   = library.Box[int]
		narrow = library.Box[int8]
		named  = library.Box[library.Offset]
	)
	for _, c := range []struct {
		kernel, a, b any
		want         int
	}{
		{library.Unbox[int, int], wide{Value: 3}, wide{Value: 3}, 600},
		{library.Unbox[int, int8], wide{Value: 3}, narrow{Value: 3}, 344},
		{library.Unbox[int8, int8], narrow{Value: 3}, narrow{Value: 3}, 88},
		{library.Unbox[library.Offset, int], named{Value: 4}, wide{Value: 3}, 700},
	} {
		if got, err := run(t, c.kernel, 0, c.a, c.b); err != nil || got != c.want {
			t.Errorf("%T: got %d, %v; want %d", c.kernel, got, err, c.want)
		}
	}

	shadowed, box := library.Shadowed()
	_, err := run(t, shadowed, 0, box, box)
	check.Fails(t, err, "type argument library.Offset", "top level")
}

func TestNewRefusesWhatIsNoKernel(t *testing.T) {
	for _, c := range []struct {
		fn   any
		word string
	}{
		{nil, "needs a function"},
		{"Apply", "needs a function"},
		{(func(simt.Thread))(nil), "needs a function"},
		{func() {}, "takes a simt.Thread"},
		{bits.Len, "takes a simt.Thread"},
		{simt.Thread.Index, "returns nothing"},
		{func(simt.Thread, ...int) {}, "fixed list"},
		{simt.Thread.Sync, "is a method"},
	} {
		k, err := kernel.New(c.fn)
		check.Fails(t, err, "kernel: ", c.word)
		check.Fails(t, k.Launch(nil, kernel.Over(1)), "that New returned")
	}
}
