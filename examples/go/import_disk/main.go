// Downloads a gzipped disk onto a block device, over whatever that held. A server on loopback stands
// for the site that has the disk.
package main

import (
	"compress/gzip"
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"holecopy"
)

func importDisk(ctx context.Context, url, device string) error {
	request, err := http.NewRequestWithContext(ctx, "GET", url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s", url, response.Status)
	}
	// If the download is cut short or damaged, this reader fails, and so does the job.
	disk, err := gzip.NewReader(response.Body)
	if err != nil {
		return err
	}
	report, err := holecopy.CopyStream(ctx, disk, device, &holecopy.StreamOptions{Overwrite: true})
	if err == nil {
		fmt.Printf("imported %d bytes, and wrote %d\n", report.Length, report.BytesWritten)
	}
	return err
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: import_disk DISK.gz DEVICE")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, os.Args[1])
	}))
	defer server.Close()
	if err := importDisk(context.Background(), server.URL+"/disk.gz", os.Args[2]); err != nil {
		log.Fatal(err)
	}
}
