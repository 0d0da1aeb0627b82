"""with_server.py x11|wayland COMMAND...: runs the command as a client of a private server."""

import subprocess
import sys

from tepui_tools.servers import SERVERS

with SERVERS[sys.argv[1]]() as client:
    status = subprocess.run([*client, *sys.argv[2:]]).returncode
sys.exit(status)
