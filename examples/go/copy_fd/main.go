// Resets a scratch disk to its template. The disk keeps its inode, owner and mode.
package main

import (
	"context"
	"log"
	"os"

	"holecopy"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: copy_fd TEMPLATE DISK")
	}
	template, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	disk, err := os.OpenFile(os.Args[2], os.O_WRONLY, 0)
	if err != nil {
		log.Fatal(err)
	}
	options := holecopy.CopyOptions{Sync: holecopy.SyncEnd}
	if _, err := holecopy.CopyFD(context.Background(), template, disk, &options); err != nil {
		log.Fatal(err)
	}
}
