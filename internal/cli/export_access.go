package cli

import "flag"

// accessAdditions declares the flags that add grants and policies to an export.
func accessAdditions(*flag.FlagSet) []exportAddition { return nil }
