#!/bin/sh
# Runs in the guest whose RAM is saved. The host pauses it at each line that says "save".
set -e

# Unpacks programs, builds and sorts a table, and compresses it.
work() {
    mkdir "/tmp/$1"
    cd "/tmp/$1"
    busybox tar cf programs.tar "$2"
    busybox tar xf programs.tar
    busybox awk -v "seed=$1" 'BEGIN {
        srand(seed)
        for (id = 0; id < 20000; id++) score["user" int(rand() * 1e9)] = rand()
        for (name in score) print name, score[name]
    }' | sort | tee table | busybox gzip -1 > table.gz
}

save() {
    sync
    echo save
    sleep 1
}

find /usr/bin /usr/sbin /usr/lib/x86_64-linux-gnu -type f -exec cat {} + > /dev/null
save
work 1 /usr/sbin
save
rm -r /tmp/1/usr /tmp/1/programs.tar
work 2 /usr/bin
save
