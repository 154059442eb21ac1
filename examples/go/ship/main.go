// Ships a guest's dirty pages over HTTP, and merges them as they arrive. NEW is the paused guest's
// memory. Both hosts are this process, and both have OLD.
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"holecopy"
)

const page = 4096

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: ship OLD NEW OUTPUT")
	}
	ctx, old, new, output := context.Background(), os.Args[1], os.Args[2], os.Args[3]
	dirty, err := holecopy.RangesFromBitmap(ctx, dirtyBitmap(old, new), page, false)
	check(err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Of the guest's memory, only the dirty pages are read. The check pages come from OLD.
		diff := holecopy.Member{
			Kind: holecopy.MemberDiff, Path: new, Name: "mem.diff", Ranges: dirty, HasRanges: true, Parent: old,
		}
		// After an error the archive is cut short, which the other side notices.
		if _, err := holecopy.Pack(r.Context(), []holecopy.Member{diff}, w, nil); err != nil {
			log.Print(err)
		}
	}))
	defer server.Close()

	response, err := server.Client().Get(server.URL)
	check(err)
	defer response.Body.Close()
	// The archive checks the diff, and its check pages catch a wrong base.
	report, err := holecopy.Merge(ctx, old, []holecopy.Diff{{Reader: response.Body}}, output, nil)
	check(err)

	// Only this example can do that, since it has both sides.
	compared, err := holecopy.Compare(ctx, new, output, nil)
	if check(err); !compared.Equal {
		log.Fatal("the result differs from the guest's memory")
	}
	fmt.Printf("merged %d runs, and checked the result\n", report.Runs)
}

// dirtyBitmap stands for KVM_GET_DIRTY_LOG, from which a VMM has this at no cost.
func dirtyBitmap(old, new string) []byte {
	before, err := os.ReadFile(old)
	check(err)
	after, err := os.ReadFile(new)
	if check(err); len(before) != len(after) {
		log.Fatal("OLD and NEW must have the same length")
	}
	bitmap := make([]byte, len(after)/page/8+1)
	for n := 0; n < len(after)/page; n++ {
		if !bytes.Equal(before[n*page:][:page], after[n*page:][:page]) {
			bitmap[n/8] |= 1 << (n % 8)
		}
	}
	return bitmap
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
