package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/anywarp/anywarp/internal/catalog"
	"github.com/anywarp/anywarp/internal/target"
)

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err) // there is no such flag
	}
}

// completeList completes the last of a list of choices, which commas separate.
func completeList(choices ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (lists []string, _ cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndexByte(typed, ',')+1]
		for _, choice := range choices {
			if strings.HasPrefix(earlier+choice, typed) {
				lists = append(lists, earlier+choice)
			}
		}
		return lists, cobra.ShellCompDirectiveNoFileComp
	}
}

// completeFilter offers backends and not devices, since a key press must not wait for a driver.
func completeFilter(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return completeList(catalog.Default.Backends()...)(cmd, args, typed)
}

func completeTarget(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	for _, id := range target.All() {
		names = append(names, id.String())
	}
	return completeList(names...)(cmd, args, typed)
}

func completeFolder(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}
