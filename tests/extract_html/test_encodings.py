import pytest

from crawler_project.extract.decoding import decode

SIMPLIFIED = "朱镕基同志在会上发表了重要讲话，强调要继续深化改革，扩大对外开放。"
TRADITIONAL = "這裏是學校的圖書館，歡迎各位同學前來借閱書籍，並請保持安靜。"


@pytest.mark.parametrize(
    ("text", "codec", "meta", "header"),
    [
        (SIMPLIFIED, "gbk", "gb2312", ""),
        (SIMPLIFIED + "𠮷€", "gb18030", "", "GB2312"),
        (TRADITIONAL, "cp950", "big5", ""),
        (TRADITIONAL + "嘅", "big5hkscs", "", "Big5"),
        (SIMPLIFIED, "gbk", "", ""),
        (TRADITIONAL, "cp950", "", ""),
        (SIMPLIFIED, "utf-8", "", ""),
        (SIMPLIFIED, "utf-16", "gbk", ""),
        ("Le café est déjà fermé, à bientôt.", "cp1252", "", ""),
    ],
)
def test_text_is_readable_under_a_narrow_label_or_none(text, codec, meta, header):
    html = (f"<meta charset={meta}>" if meta else "") + f"<p>{text}</p>"
    assert decode(html.encode(codec), f"text/html; charset={header}" if header else "text/html")[0] == html


@pytest.mark.parametrize(("text", "codec"), [(SIMPLIFIED, "gbk"), (TRADITIONAL, "cp950"), (SIMPLIFIED, "utf-8")])
def test_half_a_character_does_not_spoil_a_page_with_no_label(text, codec):
    body = b"<a>" + text.encode(codec)[:7] + b"...</a><p>" + (text * 5).encode(codec)
    assert text * 5 in decode(body, "text/html")[0]


def test_a_page_that_is_cut_off_in_a_meta_tag_is_still_read():
    assert decode(b"<title>Cut</title><meta", "text/html")[0] == "<title>Cut</title>"
