import sys

from tui_vision.cli import main

sys.exit(main())
