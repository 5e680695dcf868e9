from lxml import etree

from flow_engine.live.connectors.zips import unzip
from flow_engine.values import binary, content_of
from tests.support.microsoft import answer, zipped

NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
}
PLACEHOLDER = (
    '<w:r><w:rPr><w:b/><w:rStyle w:val="PlaceholderText"/></w:rPr><w:t>Click</w:t></w:r><w:r><w:t>here</w:t></w:r>'
)


def control(key, content=PLACEHOLDER, title=""):
    properties = f'<w:sdtPr><w:alias w:val="{title}"/><w:id w:val="{key}"/><w:showingPlcHdr/></w:sdtPr>'
    return f"<w:sdt>{properties}<w:sdtContent>{content}</w:sdtContent></w:sdt>"


def part(content, prologue=""):
    declarations = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    return f"{prologue}<w:document {declarations}>{content}</w:document>"


def populate(service, files, values):
    types = '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>'
    service.script = [answer(zipped({"[Content_Types].xml": types, **files}))]
    inputs = {"drive": "b!d", "file": "01X", **{f"dynamicFileSchema/{key}": value for key, value in values.items()}}
    reply = service.call("wordonlinebusiness", "CreateFileItem", inputs)
    assert [seen.line for seen in service.seen] == ["GET /v1.0/drives/b!d/items/01X/content"]
    assert reply.body["$content-type"].endswith("wordprocessingml.document")
    return unzip(content_of(reply.body))


def find(content, path):
    return etree.fromstring(content).xpath(path, namespaces=NAMESPACES)


def test_text_goes_into_the_body_and_headers_and_stays_text(service):
    template = {"word/document.xml": part(control(-5) + control(6)), "word/header1.xml": part(control(7))}
    files = populate(service, template, {-5: "<b> & \x00one\r\ntwo", 7: 42})
    body = files["word/document.xml"]
    assert find(body, "//w:t/text()") == ["<b> & one", "two", "Click", "here"]
    assert [len(find(body, f"//w:sdt[1]//w:{tag}")) for tag in ("br", "b", "rStyle", "showingPlcHdr")] == [1, 1, 0, 0]
    assert find(files["word/header1.xml"], "//w:t/text()") == ["42"]


def test_a_repeating_section_gets_an_item_for_each_row(service):
    section = control(1, control(2, control(3, title="Name") + control(4)))
    files = populate(service, {"word/document.xml": part(section)}, {1: [{"Name": "a", "4": 1}, {"3": "b", "4": 2}]})
    assert find(files["word/document.xml"], "//w:t/text()") == ["a", "1", "b", "2"]


def test_a_picture_control_takes_an_image(service):
    template = {"word/document.xml": part(control(1, '<a:blip r:embed="old"/>'))}
    files = populate(service, template, {1: binary(b"PNG", "image/png")})
    (key,) = find(files["word/document.xml"], "//a:blip/@r:embed")
    (target,) = find(files["word/_rels/document.xml.rels"], f"/*/*[@Id='{key}']/@Target")
    assert files[f"word/{target}"] == b"PNG"
    assert find(files["[Content_Types].xml"], f"/*/*[@PartName='/word/{target}']/@ContentType") == ["image/png"]


def test_a_template_cannot_read_local_files(service, tmp_path):
    (private := tmp_path / "private.txt").write_text("not for the document")
    prologue = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{private.as_uri()}">]>'
    files = populate(service, {"word/document.xml": part("<w:t>&e;</w:t>", prologue)}, {})
    assert b"not for the document" not in files["word/document.xml"]
