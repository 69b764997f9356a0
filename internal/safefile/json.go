package safefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/anywarp/anywarp/internal/arrayio"
)

// MaxJSONBytes is the format's limit on a header, and ours on an index.
const MaxJSONBytes = 100_000_000

// eachField reads an object, and leaves each value for field to read. Unlike
// json.Unmarshal it refuses a repeated name, and stops at the first fault.
func eachField(d *json.Decoder, field func(name string) error) error {
	if token, err := d.Token(); err != nil {
		return err
	} else if token != json.Delim('{') {
		return fmt.Errorf("expected an object, and found %.40v", token)
	}
	seen := map[string]bool{}
	for d.More() {
		token, err := d.Token()
		if err != nil {
			return err
		}
		name, _ := token.(string) // a Decoder allows nothing else here
		if seen[name] {
			return fmt.Errorf("the name %.200q is repeated", name)
		}
		seen[name] = true
		if err := field(name); err != nil {
			return arrayio.About(name, err)
		}
	}
	_, err := d.Token()
	return err
}

// readObject is eachField for a text that holds one object and nothing else.
func readObject(r io.Reader, field func(d *json.Decoder, name string) error) error {
	d := json.NewDecoder(r)
	err := eachField(d, func(name string) error { return field(d, name) })
	if arrayio.Ended(err) {
		return fmt.Errorf("it ends too soon: %w", io.ErrUnexpectedEOF)
	} else if err != nil {
		return fmt.Errorf("near byte %d: %w", d.InputOffset(), err)
	}
	end := d.InputOffset()
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("more follows its end, at byte %d", end)
	}
	return nil
}
