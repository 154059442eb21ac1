// Reads a page of a chain of archives over HTTP, and then restores all of it, by range requests. A
// server on loopback stands for the object store.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"holecopy"
)

// A job makes up to 16 requests at once, and by default Go keeps only 2 connections for reuse.
var client = http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}, Timeout: 30 * time.Second}

// An object is an io.ReaderAt of a URL.
type object struct {
	ctx context.Context
	url string
}

func (o object) request(method string, header http.Header, status int) (*http.Response, error) {
	request, err := http.NewRequestWithContext(o.ctx, method, o.url, nil)
	if err != nil {
		return nil, err
	}
	request.Header = header
	response, err := client.Do(request)
	if err == nil && response.StatusCode != status {
		response.Body.Close()
		return nil, fmt.Errorf("%s %s: %s, and not %d", method, o.url, response.Status, status)
	}
	return response, err
}

func (o object) ReadAt(bytes []byte, offset int64) (int, error) {
	wanted := fmt.Sprintf("bytes=%d-%d", offset, offset+int64(len(bytes))-1)
	// A server that ignores the range answers 200, with the whole object.
	response, err := o.request("GET", http.Header{"Range": {wanted}}, http.StatusPartialContent)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	return io.ReadFull(response.Body, bytes)
}

func inStore(ctx context.Context, url string) holecopy.Archive {
	it := object{ctx, url}
	response, err := it.request("HEAD", http.Header{}, http.StatusOK)
	check(err)
	response.Body.Close()
	return holecopy.Archive{Source: holecopy.Ranged{ReaderAt: it, Size: response.ContentLength}}
}

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: restore BASE_ARCHIVE [DIFF_ARCHIVE...] OUTPUT")
	}
	ctx, archives, output := context.Background(), os.Args[1:len(os.Args)-1], os.Args[len(os.Args)-1]
	store := newStore(archives)
	defer store.Close()

	base := inStore(ctx, store.URL+"/0")
	var diffs []holecopy.Diff
	for number := 1; number < len(archives); number++ {
		diffs = append(diffs, holecopy.Diff{Input: inStore(ctx, fmt.Sprint(store.URL, "/", number))})
	}

	// A guest could start now. Only the pages that it touches are fetched.
	image, err := holecopy.OpenImage(ctx, base, diffs, nil)
	check(err)
	defer image.Close()
	page := make([]byte, 4096)
	_, err = image.ReadAt(page, 0)
	check(err)
	fmt.Printf("%d bytes, which begin with %x\n", image.Size(), page[:4])

	report, err := holecopy.Merge(ctx, base, diffs, output, nil)
	check(err)
	fmt.Printf("restored them, with %d changed runs\n", report.Runs)
}

// newStore serves these files as /0, /1 and so on.
func newStore(paths []string) *httptest.Server {
	objects := http.NewServeMux()
	for number := range paths {
		path := paths[number]
		objects.HandleFunc(fmt.Sprint("/", number), func(w http.ResponseWriter, r *http.Request) {
			http.ServeFile(w, r, path)
		})
	}
	return httptest.NewServer(objects)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
