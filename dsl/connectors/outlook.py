"""Office 365 Outlook. REST paths follow Microsoft Graph's `/v1.0`; address lists are separated by `;`."""

from dsl.connectors.operation import Connector, graph_request, of_type, operation, under

_ME = "/codeless/v1.0/me"
_MESSAGE = "<mailbox>/messages/{messageId}"
_MARK = "/me/messages/{messageId}/markAsRead"
_MESSAGE_KEY = "messageId mailboxAddress?"
_FIELDS = "Subject? Body? Cc? Bcc? Importance? Attachments?"
_RECIPIENTS = under("emailMessage", "To Cc Bcc")
_FIND = (
    "folderPath? top? fetchOnlyUnread? fetchOnlyFlagged? fetchOnlyWithAttachment? includeAttachments? searchQuery? "
    "subjectFilter? from? to? cc? toOrCc? importance? mailboxAddress?"
)
_ODATA = "$filter? $orderby? $top? $skip?"
_ODATA_QUERY = "$filter&$orderby&$top={$top|256}&$skip"  # left to itself, Graph stops at 10
_EVENT = under(
    "item",
    "subject? start? end? timeZone? body? location? requiredAttendees? optionalAttendees? resourceAttendees? isAllDay? "
    "showAs? importance? sensitivity? isReminderOn? reminderMinutesBeforeStart? responseRequested? categories? "
    "recurrence? recurrenceEnd? numberOfOccurences? selectedDaysOfWeek?",
)
_EVENTS = "/datasets/calendars/v4/tables/{table}/items"
_CONTACT = under(
    "item",
    "givenName? surname? displayName? emailAddresses? companyName? department? jobTitle? businessPhones? homePhones? "
    "mobilePhone? *",
)
_CONTACTS = "/contactFolders/{folder}/contacts"

_MAIL = [
    operation(
        "SendEmailV2",
        "Send an email.",
        under("emailMessage", f"To? {_FIELDS} From? ReplyTo? Sensitivity?"),
        "POST /me/sendMail",
        routes="POST /v2/Mail",
        scopes="Mail.Send",
        needs_one_of=_RECIPIENTS,
    ),
    operation(
        "SendEmail",
        "Send an email, as plain text unless `IsHtml` is set.",
        under("emailMessage", f"To? {_FIELDS} From? ReplyTo? Sensitivity? IsHtml?"),
        "POST /me/sendMail",
        routes="POST /Mail",
        aliases="SendEmailV1",
        scopes="Mail.Send",
        needs_one_of=_RECIPIENTS,
        superseded=True,
    ),
    operation(
        "SharedMailboxSendEmailV2",
        "Send an email from a shared mailbox.",
        under("emailMessage", f"MailboxAddress To? {_FIELDS} ReplyTo? Sensitivity?"),
        "POST /users/{emailMessage/MailboxAddress}/sendMail",
        routes="POST /v2/SharedMailbox/Mail",
        scopes="Mail.Send.Shared",
        needs_one_of=_RECIPIENTS,
    ),
    operation(
        "GetEmailsV3",
        "Read a folder's emails.",
        _FIND,
        "GET <mailbox>/mailFolders/<folder>/messages",
        routes="GET /v3/Mail",
        scopes="Mail.Read",
    ),
    operation(
        "GetEmailV2",
        "Read one email.",
        f"{_MESSAGE_KEY} includeAttachments? internetMessageId?",
        f"GET {_MESSAGE}?$expand=attachments",
        routes="GET /v2/Mail/{messageId}",
        scopes="Mail.Read",
        reply="mail",
    ),
    operation(
        "ReplyToV3",
        "Reply to an email.",
        f"{_MESSAGE_KEY} " + under("replyParameters", f"ReplyAll? To? {_FIELDS}"),
        f"POST {_MESSAGE}/reply",
        routes="POST /v3/Mail/ReplyTo/{messageId}",
        aliases="ReplyToEmailV2",
        scopes="Mail.Send",
    ),
    operation(
        "ForwardEmail_V2",
        "Forward an email.",
        "message_id body/ToRecipients body/Comment? mailboxAddress?",
        "POST <mailbox>/messages/{message_id}/forward",
        routes=f"POST {_ME}/messages/{{message_id}}/forward",
        scopes="Mail.Send",
    ),
    operation(
        "MoveV2",
        "Move an email to a folder.",
        f"{_MESSAGE_KEY} folderPath",
        f"POST {_MESSAGE}/move",
        routes="POST /v2/Mail/Move/{messageId}",
        aliases="MoveEmailV2",
        scopes="Mail.ReadWrite",
    ),
    operation(
        "MarkAsRead_V3",
        "Mark an email as read or unread.",
        f"{_MESSAGE_KEY} body/isRead?",
        f"PATCH {_MESSAGE}",
        routes=f"PATCH /codeless/v3/v1.0{_MARK} | PATCH /codeless/v1.0{_MARK}",
        other_ids="MarkAsRead_V2",
        scopes="Mail.ReadWrite",
        send={"isRead": "{body/isRead|true}"},
        reply="none",
    ),
    operation(
        "Flag_V2",
        "Flag an email.",
        f"{_MESSAGE_KEY} body/flag/flagStatus?",
        f"PATCH {_MESSAGE}",
        routes=f"PATCH {_ME}/messages/{{messageId}}/flag",
        aliases="FlagEmail",
        scopes="Mail.ReadWrite",
        send={"flag": {"flagStatus": '{body/flag/flagStatus|"flagged"}'}},
        reply="none",
    ),
    operation(
        "DeleteEmail_V2",
        "Delete an email.",
        _MESSAGE_KEY,
        f"DELETE {_MESSAGE}",
        routes=f"DELETE {_ME}/messages/{{messageId}} | DELETE /Mail/{{messageId}}",
        scopes="Mail.ReadWrite",
        reply="none",
    ),
    operation(
        "ExportEmail_V2",
        "Download an email as MIME.",
        _MESSAGE_KEY,
        f"GET {_MESSAGE}/$value",
        routes="GET /codeless/{version}/me/messages/{messageId}/$value",
        scopes="Mail.Read",
        reply="binary",
    ),
    operation(
        "GetAttachment_V2",
        "Read an attachment.",
        f"{_MESSAGE_KEY} attachmentId",
        f"GET {_MESSAGE}/attachments/{{attachmentId}}",
        routes=f"GET {_ME}/messages/{{messageId}}/attachments/{{attachmentId}}",
        scopes="Mail.Read",
    ),
    operation(
        "GetMailFolders",
        "List mail folders.",
        "mailboxAddress?",
        "GET <mailbox>/mailFolders",
        scopes="Mail.Read",
        local=True,
    ),
    operation(
        "SendMailWithOptions",
        "Send an email and wait for a choice.",
        "optionsEmailSubscription/Message/*",
        routes="POST /mailwithoptions/$subscriptions",
    ),
    operation(
        "SendApprovalMail",
        "Send an approval email and wait for the answer.",
        "approvalEmailSubscription/Message/*",
        routes="POST /approvalmail/$subscriptions",
    ),
]

_CALENDAR = [
    operation(
        "V4CalendarPostItem",
        "Create an event.",
        f"table? {_EVENT}",
        "POST <calendar>/events",
        routes=f"POST {_EVENTS}",
        aliases="CreateEventV4",
        scopes="Calendars.ReadWrite",
    ),
    operation(
        "V4CalendarPatchItem",
        "Update an event.",
        f"table? id {_EVENT}",
        "PATCH <calendar>/events/{id}",
        routes=f"PATCH {_EVENTS}/{{id}}",
        aliases="UpdateEventV4",
        scopes="Calendars.ReadWrite",
    ),
    operation(
        "V4CalendarGetItems",
        "Read a calendar's events.",
        f"table? {_ODATA}",
        f"GET <calendar>/events?{_ODATA_QUERY}",
        routes=f"GET {_EVENTS}",
        aliases="GetEventsV4",
        scopes="Calendars.Read",
        reply="events",
    ),
    operation(
        "V3CalendarGetItem",
        "Read one event.",
        "table? id",
        "GET <calendar>/events/{id}",
        routes="GET /datasets/calendars/v3/tables/{table}/items/{id}",
        aliases="GetEventV4",
        scopes="Calendars.Read",
        reply="event",
    ),
    operation(
        "GetEventsCalendarViewV3",
        "Read the events of a period, with each occurrence of a series.",
        f"calendarId? startDateTimeUtc endDateTimeUtc {_ODATA} search?",
        f"GET <calendar>/calendarView?startDateTime={{startDateTimeUtc}}&endDateTime={{endDateTimeUtc}}&{_ODATA_QUERY}",
        routes="GET /datasets/calendars/v3/tables/items/calendarview",
        scopes="Calendars.Read",
        reply="events",
    ),
    operation(
        "CalendarDeleteItem_V2",
        "Delete an event.",
        "calendar? event",
        "DELETE <calendar>/events/{event}",
        routes=f"DELETE {_ME}/calendars/{{calendar}}/events/{{event}}",
        aliases="DeleteEventV4",
        scopes="Calendars.ReadWrite",
        reply="none",
        status=204,
    ),
    operation(
        "CalendarGetTables_V2",
        "List calendars.",
        "top? skip? orderBy?",
        'GET /me/calendars?$top={top|256}&$skip={skip}&$orderby={orderBy|"name"}',
        routes=f"GET {_ME}/calendars",
        aliases="GetCalendars",
        scopes="Calendars.Read",
    ),
    operation(
        "RespondToEvent_V2",
        "Accept or decline an invitation.",
        "event_id response body/Comment? body/SendResponse?",
        "POST /me/events/{event_id}/<response>",
        routes=f"POST {_ME}/events/{{event_id}}/{{response}}",
        scopes="Calendars.ReadWrite",
        send={"comment": "{body/Comment}", "sendResponse": "{body/SendResponse}"},
        reply="none",
        status=202,
    ),
    operation(
        "FindMeetingTimes_V2",
        "Suggest times for a meeting.",
        under(
            "body",
            "RequiredAttendees? OptionalAttendees? ResourceAttendees? MeetingDuration? Start? End? MaxCandidates? "
            "MinimumAttendeePercentage? IsOrganizerOptional? ActivityDomain?",
        ),
        "POST /me/findMeetingTimes",
        routes="POST /codeless/{version}/me/findMeetingTimes",
        scopes="Calendars.Read.Shared",
        writes=False,
    ),
]

_CONTACT_OPERATIONS = [
    operation(
        "ContactGetItems_V2",
        "Read a folder's contacts.",
        f"folder? {_ODATA}",
        f"GET <contacts>?{_ODATA_QUERY}",
        routes=f"GET {_ME}{_CONTACTS}",
        aliases="GetContactsV2",
        scopes="Contacts.Read",
    ),
    operation(
        "ContactGetItem_V2",
        "Read one contact.",
        "folder? id",
        "GET <contacts>/{id}",
        routes=f"GET {_ME}{_CONTACTS}/{{id}}",
        aliases="GetContactV2",
        scopes="Contacts.Read",
    ),
    operation(
        "ContactPostItem_V2",
        "Create a contact.",
        f"folder? {_CONTACT}",
        "POST <contacts>",
        routes=f"POST {_ME}{_CONTACTS}",
        aliases="CreateContactV2",
        scopes="Contacts.ReadWrite",
        send="item",
    ),
    operation(
        "ContactPatchItem_V2",
        "Update a contact.",
        f"folder? id {_CONTACT}",
        "PATCH <contacts>/{id}",
        routes=f"PATCH {_ME}{_CONTACTS}/{{id}}",
        aliases="UpdateContactV2",
        scopes="Contacts.ReadWrite",
        send="item",
    ),
    operation(
        "ContactDeleteItem_V2",
        "Delete a contact.",
        "folder? id",
        "DELETE <contacts>/{id}",
        routes=f"DELETE {_ME}{_CONTACTS}/{{id}}",
        aliases="DeleteContactV2",
        scopes="Contacts.ReadWrite",
        reply="none",
        status=204,
    ),
    operation(
        "ContactGetTablesV2",
        "List contact folders.",
        "",
        "GET /me/contactFolders",
        routes="GET /v2/datasets/contacts/tables",
        aliases="GetContactFolders",
        scopes="Contacts.Read",
    ),
    operation("GetMyProfile", "Read the signed-in user.", "", "GET /me", scopes="User.Read", local=True),
]

# Older ids whose replies have other members than their successors'.
_OLDER = [
    operation(
        "GetEmailsV2",
        "Read a folder's emails, in the older shape.",
        _FIND,
        "GET <mailbox>/mailFolders/<folder>/messages",
        routes="GET /v2/Mail",
        scopes="Mail.Read",
        reply="older mail",
    ),
    operation(
        "GetEmails",
        "Read a folder's emails, as a bare array in the older shape.",
        f"{_FIND} skip?",
        "GET <mailbox>/mailFolders/<folder>/messages",
        routes="GET /Mail",
        scopes="Mail.Read",
        reply="older mail",
        superseded=True,
    ),
    operation(
        "GetEmail",
        "Read one email, in the older shape.",
        f"{_MESSAGE_KEY} includeAttachments? internetMessageId?",
        f"GET {_MESSAGE}?$expand=attachments",
        routes="GET /Mail/{messageId}",
        scopes="Mail.Read",
        reply="older mail",
        superseded=True,
    ),
    operation(
        "Move",
        "Move an email to a folder, and give it in the older shape.",
        f"{_MESSAGE_KEY} folderPath",
        f"POST {_MESSAGE}/move",
        routes="POST /Mail/Move/{messageId}",
        scopes="Mail.ReadWrite",
        reply="older mail",
        superseded=True,
    ),
    operation(
        "CalendarGetTables",
        "List calendars, in the older shape.",
        "",
        "GET /me/calendars?$top=256",
        routes="GET /datasets/calendars/tables",
        scopes="Calendars.Read",
        reply="tables",
        superseded=True,
    ),
    operation(
        "ContactGetTables",
        "List contact folders, in the older shape.",
        "",
        "GET /me/contactFolders?$top=256",
        routes="GET /datasets/contacts/tables",
        scopes="Contacts.Read",
        reply="tables",
        superseded=True,
    ),
]

# The rest of Microsoft's generated client.
_OTHERS = """
    AssignCategory AssignCategoryBulk DraftEmail GetMailTips GetOutlookCategoryNames GetRoomLists GetRooms
    GetRoomsInRoomList GetSensitivityLabels mcp_ContactsManagement mcp_EmailsManagement mcp_MeetingManagement
    SendDraftEmail SetAutomaticRepliesSetting UpdateDraftEmail UpdateMyContactPhoto
"""

TABLE = Connector(
    "Office 365 Outlook",
    "graph",
    [*_MAIL, *_CALENDAR, *_CONTACT_OPERATIONS, *_OLDER, graph_request("POST /codeless/httprequest")],
    synonyms={
        "messageId": "id",
        "message_id": "messageId id",
        "id": "eventId contactId",
        "event": "eventId id",
        "event_id": "eventId id",
        "table": "calendarId",
        "calendar": "calendarId table",
        "body/ToRecipients": "emailMessage/To",
        "body/Comment": "emailMessage/Body",
        "body/flag/flagStatus": "flagStatus",
        "replyParameters/Body": "emailMessage/Body comment",
        **{f"replyParameters/{name}": f"emailMessage/{name}" for name in ("To", "Cc", "Bcc", "Subject", "Attachments")},
    },
    types={
        **of_type("email", "To Cc Bcc From ReplyTo MailboxAddress"),
        **of_type("date-time", "start end"),
        **of_type("array", "Attachments"),
        **of_type("integer", "$top $skip top skip reminderMinutesBeforeStart numberOfOccurences"),
        **of_type("integer", "MeetingDuration MaxCandidates"),
        **of_type("boolean", "fetchOnlyUnread fetchOnlyFlagged fetchOnlyWithAttachment includeAttachments isRead"),
        **of_type("boolean", "IsHtml ReplyAll SendResponse isAllDay isReminderOn responseRequested"),
    },
    encoded_twice=("table", "calendar", "folder", "id", "event"),
    lists_all_parameters=True,
    other_operations=tuple(_OTHERS.split()),
)
