"""Word Online (Business). Both operations answer with a document and save nothing."""

from dsl.connectors.operation import Connector, operation

TABLE = Connector(
    "Word Online (Business)",
    "graph",
    [
        operation(
            "CreateFileItem",
            "Fill a template's content controls, named by their ids.",
            "source? drive? file dynamicFileSchema/*",
            "GET <file>/content",
            routes="POST /api/templates/getFile",
            aliases="PopulateAWordTemplate PopulateWordTemplate",
        ),
        operation(
            "GetFilePDF",
            "Convert a document to PDF.",
            "source? drive? file",
            "GET <file>/content?format=pdf",
            routes="GET /api/templates/convertFile",
            aliases="ConvertWordDocumentToPdf ConvertToPdf",
            reply="binary",
        ),
    ],
    scopes=("Files.Read",),
)
