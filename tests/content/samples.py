"""Small but valid files of each type."""

import io
import zipfile

_OFFICE = "http://schemas.openxmlformats.org"


def pdf(*lines, content=b"", trailer=b""):
    content += b"BT /F 12 Tf 20 700 Td 14 TL "
    content += b"".join(b"<%b> Tj T* " % line.encode("utf-16-be").hex().encode() for line in lines) + b"ET"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 900 800]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        b"<</Length %d>>\nstream\n%b\nendstream" % (len(content), content),
        b"<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[6 0 R]>>",
        b"<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light"
        b"/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>",
        b"<</Title(Microsoft Word - draft3.doc)/Author(Ann Lee)/CreationDate(D:20240305120000Z)>>",
        b"<</Filter/Standard/V 1/R 2/P -4/O<%b>/U<%b>>>" % (b"ab" * 32, b"cd" * 32),
    ]
    file, table = b"%PDF-1.4\n", b"xref\n0 9\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    return file + table + b"trailer<</Size 9/Root 1 0 R/Info 7 0 R%b>>\nstartxref\n%d\n%%%%EOF" % (trailer, len(file))


def package(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        for name, content in parts.items():
            file.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return buffer.getvalue()


def docx(body, prolog=""):
    return package(
        {
            "[Content_Types].xml": "<Types/>",
            "word/document.xml": f'{prolog}<w:document xmlns:w="w" xmlns:mc="mc"><w:body>{body}</w:body></w:document>',
            "word/styles.xml": '<w:styles><w:style w:styleId="1"><w:name w:val="heading 1"/></w:style></w:styles>',
        }
    )


def paragraph(*runs):
    return f"<w:p>{''.join(f'<w:r><w:t>{run}</w:t></w:r>' for run in runs)}</w:p>"


def pptx(*slides):
    parts = {
        f"ppt/slides/slide{number}.xml": f"<p:sld><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:sld>"
        for number, text in enumerate(slides, 1)
    }
    return package({"[Content_Types].xml": "<Types/>", "ppt/presentation.xml": "<p/>"} | parts)


def xlsx(cells, hidden=None):
    def sheet(cells):
        rows = "".join(
            f'<row><c r="{at}" t="inlineStr"><is><t>{value}</t></is></c></row>'
            if isinstance(value, str)
            else f'<row><c r="{at}"><v>{value}</v></c></row>'
            for at, value in cells.items()
        )
        return f"<worksheet><sheetData>{rows}</sheetData></worksheet>"

    kind = f"{_OFFICE}/officeDocument/2006/relationships"
    return package(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": "<Relationships>"
            f'<Relationship Id="a" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
            "</Relationships>",
            "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets><sheet name="Sheet1" sheetId="1" r:id="r1"/>'
            '<sheet name="b" sheetId="2" state="hidden" r:id="r2"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": "<Relationships>"
            + "".join(f'<Relationship Id="r{n}" Type="{kind}/worksheet" Target="worksheets/s{n}.xml"/>' for n in (1, 2))
            + "</Relationships>",
            "xl/worksheets/s1.xml": sheet(cells),
            "xl/worksheets/s2.xml": sheet(hidden or {}),
        }
    )


def open_document(kind, body):
    """LibreOffice opens this as a flat file. In a zip, it is the content of an ordinary one."""
    spaces = {"office": "office", "text": "text", "draw": "drawing", "svg": "svg-compatible"}
    declared = " ".join(
        f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in spaces.items()
    )
    return (
        f'<?xml version="1.0"?><office:document {declared} office:version="1.2"'
        f' office:mimetype="application/vnd.oasis.opendocument.{kind}">'
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )
