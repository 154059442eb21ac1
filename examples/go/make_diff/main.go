// Saves the dirty pages of a paused guest as a diff, without those that did not change.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"holecopy"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: make_diff OLD MEMORY BITMAP OUTPUT")
	}
	ctx, old, memory, output := context.Background(), os.Args[1], os.Args[2], os.Args[4]
	bitmap, err := os.ReadFile(os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	status, err := os.Stat(memory)
	if err != nil {
		log.Fatal(err)
	}
	// This guest has one memory slot.
	dirty, err := holecopy.RangesFromSlots(ctx, []holecopy.MemorySlot{{Bitmap: bitmap, Length: status.Size()}}, 4096)
	if err != nil {
		log.Fatal(err)
	}
	report, err := holecopy.MakeDiff(ctx, old, memory, output, &holecopy.MakeDiffOptions{Ranges: dirty, HasRanges: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d runs, %d bytes\n", report.Runs, report.DiffBytes)
}
