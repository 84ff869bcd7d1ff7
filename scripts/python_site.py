"""Prints the folder under a prefix in which this Python looks for modules, if there is one.

`make install` asks, with the prefix as the argument. The answer is relative to the prefix.
"""

import os
import pathlib
import site
import sys

folders = site.getsitepackages()
if site.ENABLE_USER_SITE:
    folders.append(site.getusersitepackages())
for folder in folders:
    # PREFIX/lib/python3.N/site-packages, so that /usr does not take a folder of /usr/local.
    parts = pathlib.Path(folder).parts
    if os.path.realpath(pathlib.Path(*parts[:-3])) == os.path.realpath(sys.argv[1]):
        print(pathlib.Path(*parts[-3:]))
        break
