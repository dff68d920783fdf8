"""DOC, PPT and RTF, which LibreOffice turns into files that are read here."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from crawler_project.extract.documents.paragraphs import read_paragraphs
from crawler_project.extract.documents.reading import Reading, Unreadable

# Naming the filter keeps LibreOffice from trying a crawled file on each of its hundreds of parsers.
_FILTERS = {"doc": ("MS Word 97", "docx"), "rtf": ("Rich Text Format", "docx"), "ppt": ("MS PowerPoint 97", "pptx")}
_PROGRAMS = ("soffice", "libreoffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice")
# A document must not run macros, or make this machine fetch the URLs that it links to. Blocking links is not enough for
# a .doc file's pictures, so the parts that speak HTTP, WebDAV, FTP, CMIS and GIO are taken out as well.
_NETWORK_PROVIDERS = ("3", "4", "4a", "6", "12", "12a", "12b", "43", "999")
_SETTINGS = f"""<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
  <prop oor:name="DisableMacrosExecution"><value>true</value></prop>
  <prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
</item>
<item oor:path="/org.openoffice.ucb.Configuration/ContentProviders/Local/SecondaryKeys/Office/ProviderData">
  {"".join(f'<node oor:name="Provider{number}" oor:op="remove"/>' for number in _NETWORK_PROVIDERS)}
</item>
</oor:items>"""


def read_converted(filetype: str, body: bytes) -> Reading:
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program is None:
        raise Unreadable(f"reading .{filetype} files needs LibreOffice: install it, then run `zhuwang reextract`")
    source_filter, target = _FILTERS[filetype]
    with tempfile.TemporaryDirectory(prefix="zhuwang-") as name:
        folder = Path(name)
        (folder / "profile/user").mkdir(parents=True)
        (folder / "profile/user/registrymodifications.xcu").write_text(_SETTINGS)
        (folder / f"file.{filetype}").write_bytes(body)
        command = [program, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
        command += [f"--infilter={source_filter}", "--convert-to", target, f"file.{filetype}"]
        subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if not (converted := folder / f"file.{target}").exists():
            raise Unreadable("LibreOffice could not open the file: it is encrypted or damaged")
        return read_paragraphs(target, converted.read_bytes())
