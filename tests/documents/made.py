"""Makes small PDF and DOCX files, with just what a test is about."""

import zipfile
from io import BytesIO

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
_SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    f'xmlns:m="{_OFFICE}/math"'
)


def docx(body, *, strict=False, **others):
    """``others`` are further parts by their kind. One that is ``None`` is linked to, but absent."""

    def links(targets):
        each = (
            f'<Relationship Id="{kind}" Type="{_OFFICE}/relationships/{kind}" Target="{target}"/>'
            for kind, target in targets.items()
        )
        return f"<Relationships>{''.join(each)}</Relationships>"

    members = {
        "_rels/.rels": links({"officeDocument": "/word/document.xml"}),
        "word/_rels/document.xml.rels": links({kind: f"{kind}.xml" for kind in others}),
        "word/document.xml": f"<w:document {_SPACES}><w:body>{body}</w:body></w:document>",
    }
    for kind, content in others.items():
        if content is not None:
            members[f"word/{kind}.xml"] = f"<w:{kind} {_SPACES}>{content}</w:{kind}>"
    data = BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in members.items():
            for area in ("wordprocessingml", "officeDocument") if strict else ():
                text = text.replace(
                    f"schemas.openxmlformats.org/{area}/2006", f"purl.oclc.org/ooxml/{area}"
                )
            archive.writestr(name, text)
    return data.getvalue()


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*runs):
    return f"<w:p>{''.join(one if one.startswith('<') else run(one) for one in runs)}</w:p>"


def pdf(*pieces, drawn="", title="", annotations=(), ligatures=None):
    """One page, in a font whose every glyph is 6 wide at size 10.

    A piece is a line, or ``(x, y, text)`` with an optional size. ``ligatures`` gives the letters
    that a sign stands for.
    """
    placed = [
        (72, 700 - 12 * at, one, 10) if isinstance(one, str) else (*one, 10)[:4]
        for at, one in enumerate(pieces)
    ]
    rare = sorted({sign for one in placed for sign in one[2] if not sign.isascii()})
    codes = {sign: 192 + at for at, sign in enumerate(rare)}
    for x, y, text, size in placed:
        shown = bytes(codes.get(sign, ord(sign)) for sign in text).hex()
        drawn += f"\nBT /F {size} Tf {x} {y} Td <{shown}> Tj ET"
    table = "".join(
        f"1 beginbfchar <{code:x}> <{(ligatures or {}).get(sign, sign).encode('utf-16-be').hex()}> "
        "endbfchar\n"
        for sign, code in codes.items()
    )
    listed = " ".join(f"{8 + at} 0 R" for at in range(len(annotations)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[{listed}]>>>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]/MediaBox[0 0 612 792]>>",
        "<</Type/Page/Parent 2 0 R/Resources<</Font<</F 4 0 R>>>>"
        f"/Contents 5 0 R/Annots[{listed}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding/ToUnicode 6 0 R>>",
        *(f"<</Length {len(one)}>>\nstream\n{one}\nendstream" for one in (drawn, table)),
        f"<</Title({title})>>",
        *(f"<</Type/Annot/Rect[0 0 9 9]{one}>>" for one in annotations),
    ]
    data, places = "%PDF-1.4\n", ["0000000000 65535 f \n"]
    for number, body in enumerate(objects, 1):
        places.append(f"{len(data):010} 00000 n \n")
        data += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer\n<</Size {len(places)}/Root 1 0 R/Info 7 0 R>>\nstartxref\n{len(data)}"
    return f"{data}xref\n0 {len(places)}\n{''.join(places)}{trailer}\n%%EOF\n".encode()
