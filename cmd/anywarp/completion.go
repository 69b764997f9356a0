package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"
)

// Cobra's own command answers an unknown shell with its help, which that shell would then run.
func newCompletionCommand() *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use:   "completion (bash | zsh | fish | powershell)",
		Short: "Print a script that completes commands and flags with Tab",
		Long: "Print a script that completes commands and flags with Tab.\n\n" +
			"Bash needs its bash-completion package, and zsh needs compinit.",
		Example: "  source <(anywarp completion bash)   # or zsh; put the line in .bashrc or .zshrc to keep it\n" +
			"  anywarp completion fish > ~/.config/fish/completions/anywarp.fish\n" +
			"  anywarp completion powershell | Out-String | Invoke-Expression",
		ValidArgs: shells,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || !slices.Contains(shells, args[0]) {
				return errors.New("name one shell: bash, zsh, fish or powershell")
			}
			root, out := cmd.Root(), cmd.OutOrStdout()
			switch args[0] {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			}
			return root.GenPowerShellCompletionWithDesc(out)
		},
	}
}
