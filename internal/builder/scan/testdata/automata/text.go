package automata

import (
	"io"

	"github.com/anywarp/anywarp/fsa"
)

// Draw runs nothing on a device.
func Draw(r io.Reader, w io.Writer) error {
	g, err := fsa.Read(r, fsa.Format{})
	if err != nil {
		g, _ = fsa.CTCTopology(3, fsa.Standard)
	}
	return g.WriteDot(w, nil, nil)
}
