// Ships the changes between two memory images over HTTP, and merges them as they arrive. Both hosts
// are this process, and both have OLD.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"holecopy"
)

func send(ctx context.Context, w http.ResponseWriter, old, new, diff string) error {
	if _, err := holecopy.MakeDiff(ctx, old, new, diff, &holecopy.MakeDiffOptions{Sync: holecopy.SyncNone}); err != nil {
		return err
	}
	defer os.Remove(diff)
	sum, err := holecopy.Digest(ctx, new, nil)
	if err != nil {
		return err
	}
	w.Header().Set("Result-Digest", sum.Digest)
	_, err = holecopy.Pack(ctx, []holecopy.Member{{Kind: holecopy.MemberDiff, Path: diff}}, w, nil)
	return err
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: ship OLD NEW OUTPUT")
	}
	old, new, output := os.Args[1], os.Args[2], os.Args[3]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// After an error the archive is cut short, which the other side notices.
		if err := send(r.Context(), w, old, new, output+".diff"); err != nil {
			log.Print(err)
		}
	}))
	defer server.Close()

	response, err := server.Client().Get(server.URL)
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	// The archive checks the diff. The digest also catches a wrong base.
	options := holecopy.MergeOptions{ExpectDigest: response.Header.Get("Result-Digest")}
	report, err := holecopy.Merge(context.Background(), old, []holecopy.Diff{{Reader: response.Body}}, output, &options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("merged %d runs, and checked the result\n", report.Runs)
}
