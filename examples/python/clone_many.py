"""Clone one image for several VMs at once, within a minute: clone_many.py IMAGE CLONE..."""

import asyncio
import sys

from holecopy import aio


async def main(image: str, *clones: str) -> None:
    copies = asyncio.gather(*(aio.copy_file(image, clone) for clone in clones))
    for clone, report in zip(clones, await asyncio.wait_for(copies, timeout=60)):
        print(f"{clone}: {report.elapsed:.3f} s")


asyncio.run(main(*sys.argv[1:]))
