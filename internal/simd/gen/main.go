// Gen writes the assembly of packages simd, qdot and qgemm, and the Go that declares and installs it.
//
// Every elementwise loop is described in the kernel compiler's IR: a simple one
// by an instruction or two, a float32 function by compiling its Go source. One
// translator turns that into vector code for each instruction set.
package main

import (
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	dir := flag.String("dir", ".", "the `directory` of package simd")
	flag.Parse()
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for name, contents := range files {
		if err := os.WriteFile(filepath.Join(*dir, name), contents, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the contents of each generated file, by name.
func generate() (map[string][]byte, error) {
	functions, err := mathKernels()
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, isa := range []isa{avx2, avx512} {
		o := &output{isa: isa, files: files}
		o.assembly("arithmetic", func() { o.kernels(arithmeticKernels(isa)) })
		o.assembly("logic", func() { o.kernels(logicKernels()) })
		o.assembly("math", func() { o.kernels(functions) })
		o.assembly("fold", o.folds)
		o.assembly("product", o.products)
		if isa == avx2 { // memory limits these, and wider vectors gain nothing
			o.assembly("transpose", o.transposes)
		}
		if err := o.finish(); err != nil {
			return nil, err
		}
	}
	return files, errors.Join(dots(files), gemms(files))
}
