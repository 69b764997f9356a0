// Align prints the CTC loss of a transcript, and when each of its tokens is spoken.
//
//	go run ./examples/align [-device F] LOGPROBS.npy TOKEN...
//
// The file is a (frames, classes) matrix of log-probabilities, as floats of 16, 32
// or 64 bits, which are used as float32. Class 0 is the blank, and the tokens are
// numbers from 1 to classes-1. With none, the transcript is empty.
//
// The first line is "loss N", the negated log of the transcript's probability.
// Then comes "TOKEN START END" for each token, with its frames on the best path.
// They count from 0, and END is exclusive. A transcript that cannot be aligned
// has a loss of +Inf and no such lines.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"strconv"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/fsa"
)

const usage = `usage: align [-device F] LOGPROBS.npy TOKEN...

LOGPROBS.npy is a (frames, classes) matrix of log-probabilities. Class 0 is the
blank, and tokens are from 1 to classes-1. The output is "loss N", and then
"TOKEN START END" for each token. Frames count from 0, and END is exclusive.
`

var filter = flag.String("device", "", "a `filter` such as cuda, host or sim64 (default $ANYWARP_DEVICE, or the best device)")

func main() {
	log.SetFlags(0)
	log.SetPrefix("align: ")
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage, "\n")
		flag.PrintDefaults()
	}
	args := parseFlags(os.Args[1:])
	if len(args) == 0 {
		log.Fatal("give a matrix and its tokens: align [-device F] LOGPROBS.npy TOKEN...")
	}
	if err := run(args[0], args[1:]); err != nil {
		log.Fatal(err)
	}
}

// parseFlags takes flags from anywhere among the arguments, and returns the others.
func parseFlags(args []string) (others []string) {
	for len(args) > 0 {
		if _, err := strconv.Atoi(args[0]); err != nil { // -1 is a bad token, not a bad flag
			_ = flag.CommandLine.Parse(args) // exits on an error
			args = flag.Args()
		}
		if len(args) > 0 {
			others, args = append(others, args[0]), args[1:]
		}
	}
	return others
}

func run(path string, words []string) error {
	frames, classes, err := matrixShape(path)
	if err != nil {
		return err
	}
	tokens, err := parseTokens(words, classes)
	if err != nil {
		return err
	}

	q, err := device.Open(*filter)
	if err != nil {
		return err
	}
	defer q.Close()

	logProbs, err := loadLogProbs(q, path)
	defer logProbs.Free()
	if err != nil {
		return err
	}
	batch, transcripts := logProbs.ExpandDims(0), [][]int32{tokens}
	losses, gradient, err := fsa.CTCLoss(batch, nil, transcripts)
	defer losses.Free()
	defer gradient.Free()
	if err != nil {
		return err
	}
	loss, err := losses.Item()
	if err != nil {
		return err
	}
	alignments, err := fsa.Align(batch, nil, transcripts)
	if err != nil {
		return err
	}

	fmt.Printf("loss %v\n", loss+0) // adding 0 turns -0 into 0
	for i, span := range alignments[0].Tokens {
		fmt.Println(tokens[i], span.Start, span.End)
	}
	if math.IsInf(alignments[0].Score, -1) {
		log.Print("the transcript cannot be aligned: ", whyUnalignable(tokens, frames))
	}
	return nil
}

func whyUnalignable(tokens []int32, frames int) string {
	needed := len(tokens)
	for i := 1; i < len(tokens); i++ {
		if tokens[i] == tokens[i-1] {
			needed++
		}
	}
	if needed > frames {
		return fmt.Sprintf("it needs a frame for each token and one between equal tokens, which is %d, and the matrix has %d", needed, frames)
	}
	return "every path meets a log-probability of -Inf"
}
