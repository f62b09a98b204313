"""Prints the seconds that pyarrow takes to export an object: storage.py URI OUTPUT MODE

BenchmarkRemoteExport runs it, with the server.
"""

import subprocess
import sys

from peers import IMPORTS, PEERS, TIMED

if __name__ == "__main__":
    uri, output, mode = sys.argv[1:]
    program = IMPORTS["pyarrow"] + "\n" + TIMED.format(PEERS["export"][mode])
    subprocess.run([sys.executable, "-c", program, uri, output], check=True)
