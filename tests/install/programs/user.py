import holecopy

holecopy.copy_file("disk.raw", "clone.raw")
holecopy.merge("mem", ["mem.diff"], "mem.new")
