"""Reset a disk to its template, keeping its inode and its lock: copy_fd.py TEMPLATE DISK"""

import fcntl
import sys

import holecopy

with open(sys.argv[1], "rb") as template, open(sys.argv[2], "r+b") as disk:
    fcntl.flock(disk, fcntl.LOCK_EX)
    print(holecopy.copy_fd(template, disk, sync="end"))
