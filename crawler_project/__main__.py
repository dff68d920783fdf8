import sys

from crawler_project.children import die_with_parent
from crawler_project.cli.main import main

die_with_parent()
sys.exit(main())
