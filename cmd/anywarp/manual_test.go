package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/manual"
)

func TestTheManualsCommandsAndFlagsExist(t *testing.T) {
	invocation := regexp.MustCompile(`(?:^|[ (])anywarp ([^#|&>)]+)`)
	pages, err := manual.Read("../..")
	check.OK(t, err)
	found := 0
	for _, page := range pages {
		for _, line := range page.Code() {
			for _, match := range invocation.FindAllStringSubmatch(line.Text, -1) {
				found++
				if err := parseOnly(strings.Fields(match[1])); err != nil {
					t.Errorf("%s: %v", line.Place, err)
				}
			}
		}
	}
	if found == 0 {
		t.Error("the manual has no commands")
	}
}

func parseOnly(args []string) error {
	root := newCommand()
	root.InitDefaultHelpCmd()
	root.InitDefaultVersionFlag()
	cmd, rest, err := root.Find(args)
	if err != nil {
		return err
	}
	return cmd.ParseFlags(rest)
}
