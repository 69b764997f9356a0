package main

import (
	"fmt"
	"log"
	"math"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/npy"
)

// matrixShape reads only the file's header, so that a mistake is found before a device is opened.
func matrixShape(path string) (frames, classes int, err error) {
	dtype, shape, err := npy.Stat(path)
	switch {
	case err != nil:
		return 0, 0, err
	case !strings.HasPrefix(dtype, "float"):
		return 0, 0, fmt.Errorf("%s holds %s, but log-probabilities are floats", path, dtype)
	case len(shape) != 2:
		return 0, 0, fmt.Errorf("%s has the shape %v; give a matrix of (frames, classes)", path, shape)
	case shape[1] == 0:
		return 0, 0, fmt.Errorf("%s has no classes, not even the blank", path)
	}
	return shape[0], shape[1], nil
}

// parseTokens also takes several tokens in one argument, as in "3 1 4" or 3,1,4.
func parseTokens(args []string, classes int) ([]int32, error) {
	var tokens []int32
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(args, " "), ",", " ")) {
		token, err := strconv.ParseInt(word, 10, 32)
		switch {
		case err != nil:
			return nil, fmt.Errorf("the token %q is not the number of a class", word)
		case token == 0:
			return nil, fmt.Errorf("the token %d is the blank, which a transcript leaves out", token)
		case token < 0 || token >= int64(classes):
			return nil, fmt.Errorf("the token %d is outside the matrix, whose classes are 0 (the blank) to %d", token, classes-1)
		}
		tokens = append(tokens, int32(token))
	}
	return tokens, nil
}

// loadLogProbs refuses NaN and +Inf, and notes a matrix that looks like logits or probabilities.
func loadLogProbs(q *device.Queue, path string) (*array.Array[float32], error) {
	const slack = 0.05 // far more than rounding to 16 bits moves a total

	logProbs, err := npy.LoadAs[float32](q, path)
	if err != nil {
		return logProbs, err
	}
	totals, err := array.LogSumExp(logProbs, 1).ToSlice()
	if err != nil {
		return logProbs, err
	}
	odd := -1
	for frame, total := range totals {
		switch total := float64(total); {
		case math.IsNaN(total) || math.IsInf(total, 1):
			return logProbs, fmt.Errorf("%s: frame %d holds %v", path, frame, total)
		case odd < 0 && math.Abs(total) > slack:
			odd = frame
		}
	}
	if odd >= 0 {
		log.Printf("%s may not hold log-probabilities: the exponentials of frame %d sum to %.3g, not 1; they are used as they are, with no log-softmax", path, odd, math.Exp(float64(totals[odd])))
	}
	return logProbs, nil
}
