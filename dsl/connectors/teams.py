"""Microsoft Teams. Graph cannot post as the Flow bot, so every message comes from the signed-in user."""

from dsl.connectors.operation import Connector, Operation, graph_request, of_type, operation, under

_TEAM = "/teams/{groupId}"
_CHANNEL = _TEAM + "/channels/{channelId}"
_TAG = _TEAM + "/tags/{tagId}"
_WHERE = "poster/{poster}/location/{location}"
_MEMBER = "body/userId body/owner?"
_READ_TAGS, _WRITE_TAGS = "TeamworkTag.Read", "TeamworkTag.ReadWrite"


def _in_both_versions(method: str, path: str) -> str:
    return f"{method} /beta{path} | {method} /v1.0{path}"


def _message(
    name: str, summary: str, more: str, rest: str, routes: str, scopes: str = "ChannelMessage.Send"
) -> Operation:
    parameters = f"poster? location? body/recipient? body/messageBody {more}"
    return operation(
        name, summary, parameters, rest, routes=f"POST {routes}/{_WHERE}", scopes=f"{scopes} Chat.ReadWrite User.Read"
    )


_MESSAGES = [
    _message(
        "PostMessageToConversation",
        "Post a message in a chat or channel.",
        "body/subject?",
        "POST <conversation>/messages",
        "/beta/teams/conversation/message",
    ),
    _message(
        "PostCardToConversation",
        "Post an adaptive card in a chat or channel.",
        "",
        "POST <conversation>/messages",
        "/v1.0/teams/conversation/adaptivecard",
    ),
    _message(
        "ReplyWithMessageToConversation",
        "Reply to a channel's message.",
        "body/parentMessageId",
        "POST <conversation>/messages/{body/parentMessageId}/replies",
        "/v1.0/teams/conversation/replyWithMessage",
    ),
    _message(
        "ReplyWithCardToConversation",
        "Reply to a channel's message with a card.",
        "body/parentMessageId",
        "POST <conversation>/messages/{body/parentMessageId}/replies",
        "/v1.0/teams/conversation/replyWithAdaptivecard",
    ),
    _message(
        "UpdateCardInConversation",
        "Replace a card.",
        "body/messageId",
        "PATCH <conversation>/messages/{body/messageId}",
        "/v1.0/teams/conversation/updateAdaptivecard",
        scopes="ChannelMessage.ReadWrite",
    ),
    operation(
        "GetMessageDetails",
        "Read one message.",
        "messageId threadType? body/recipient?",
        "GET <conversation>/messages/{messageId}",
        routes="POST /beta/teams/messages/{messageId}/messageType/{threadType}",
        scopes="ChannelMessage.Read.All Chat.Read",
        reply="details",
    ),
    operation(
        "GetMessagesFromChannel",
        "Read a channel's messages.",
        "groupId channelId $top?",
        f"GET {_CHANNEL}/messages?$top",
        routes=f"GET /beta{_CHANNEL}/messages",
        scopes="ChannelMessage.Read.All",
    ),
    operation(
        "ListRepliesToMessage",
        "Read the replies to a channel's message.",
        "groupId channelId messageId $top?",
        f"GET {_CHANNEL}/messages/{{messageId}}/replies?$top",
        routes=f"GET /v1.0{_CHANNEL}/messages/{{messageId}}/replies",
        scopes="ChannelMessage.Read.All",
    ),
    operation(
        "GetMessagesFromChat",
        "Read a chat's messages.",
        "chatId $filter? $orderby? $top?",
        "GET /chats/{chatId}/messages?$filter&$orderby&$top",
        routes="GET /beta/chats/{chatId}/messages",
        scopes="Chat.Read",
    ),
    operation(
        "AtMentionUser",
        "Get a token that mentions a user in a message.",
        "userId",
        "GET /users/{userId}",
        routes="GET /v1.0/users/{userId}",
        scopes="User.ReadBasic.All",
        reply="user mention",
    ),
    operation(
        "AtMentionTag",
        "Get a token that mentions a tag in a message.",
        "groupId tagId",
        f"GET {_TAG}",
        routes=f"GET /beta{_TAG}",
        scopes=_READ_TAGS,
        reply="tag mention",
    ),
    operation(
        "PostFeedNotification",
        "Notify a user in the activity feed.",
        "poster? notificationType? " + under("body", "recipient userId? messageBody?"),
        "POST <conversation>/sendActivityNotification",
        routes="POST /flowbot/feednotification/poster/{poster}/notificationType/{notificationType}",
        scopes="TeamsActivity.Send",
    ),
]

_BOT_ONLY = [
    operation(
        "PostCardAndWaitForResponse",
        "Post a card and wait for an answer.",
        "poster location body/*",
        routes=f"POST /v1.0/teams/conversation/gatherinput/{_WHERE}/$subscriptions",
    ),
    operation(
        "SubscribeUserFlowContinuation",
        "Post a card to a user and wait for an answer.",
        "UserFlowContinuationSubscriptionRequest/*",
        routes="POST /flowbot/actions/flowcontinuation/recipienttypes/user/$subscriptions",
    ),
    operation(
        "SubscribeUserMessageWithOptions",
        "Post options to a user and wait for a choice.",
        "UserMessageWithOptionsSubscriptionRequest/*",
        routes="POST /flowbot/actions/messagewithoptions/recipienttypes/user/$subscriptions",
    ),
    operation("PostUserNotification", "Post a message as the Flow bot.", "PostNotificationRequest/*"),
    operation("PostUserAdaptiveCard", "Post a card as the Flow bot.", "PostAdaptiveCardRequest/*"),
]

_PLACES = [
    operation(
        "CreateChat",
        "Start a chat.",
        "item/members item/topic?",
        "POST /chats",
        routes="POST /beta/chats",
        scopes="Chat.Create User.Read",
    ),
    operation(
        "GetChats",
        "List recent chats.",
        "chatType? topic?",
        "GET /me/chats",
        routes="GET /flowbot/actions/listchats/chattypes/{chatType}/topic/{topic}/expandmembers/false",
        scopes="Chat.Read",
        reply="chats",
    ),
    operation(
        "GetAllTeams",
        "List the signed-in user's teams.",
        "",
        "GET /me/joinedTeams",
        routes="GET /beta/me/joinedTeams",
        scopes="Team.ReadBasic.All",
    ),
    operation(
        "GetAllAssociatedTeams",
        "List those teams, and the hosts of shared channels.",
        "",
        "GET /me/teamwork/associatedTeams",
        routes="GET /v1.0/me/teamwork/associatedTeams",
        scopes="Team.ReadBasic.All",
    ),
    operation(
        "GetTeam",
        "Read a team.",
        "teamId",
        "GET /teams/{teamId}",
        routes="GET /beta/teams/{teamId}",
        scopes="Team.ReadBasic.All",
    ),
    operation(
        "CreateATeam",
        "Create a team.",
        under("body", "displayName description? visibility?"),
        "POST /teams",
        routes="POST /beta/teams",
        scopes="Team.Create",
    ),
    operation(
        "GetChannelsForGroup",
        "List a team's channels.",
        "groupId $filter?",
        f"GET {_TEAM}/channels?$filter",
        routes="GET /beta/groups/{groupId}/channels",
        scopes="Channel.ReadBasic.All",
    ),
    operation(
        "GetAllChannelsForTeam",
        "List a team's channels, with those shared with it.",
        "groupId $filter?",
        f"GET {_TEAM}/allChannels?$filter",
        routes=f"GET /beta{_TEAM}/allChannels",
        scopes="Channel.ReadBasic.All",
    ),
    operation(
        "GetChannel",
        "Read a channel.",
        "groupId channelId",
        f"GET {_CHANNEL}",
        routes=f"GET /beta{_CHANNEL}",
        scopes="Channel.ReadBasic.All",
    ),
    operation(
        "CreateChannel",
        "Create a channel.",
        "groupId " + under("body", "displayName description? membershipType?"),
        f"POST {_TEAM}/channels",
        routes="POST /beta/groups/{groupId}/channels",
        scopes="Channel.Create",
        send="body",
    ),
    operation(
        "CreateTeamsMeeting",
        "Create an event with a Teams meeting.",
        "calendarid? "
        + under(
            "item",
            "subject body/content? timeZone? start/dateTime end/dateTime requiredAttendees? optionalAttendees? "
            "location? importance? isAllDay? isReminderOn? reminderMinutesBeforeStart? showAs? responseRequested?",
        ),
        "POST <calendar>/events",
        routes="POST /v1.0/me/calendars/{calendarid}/events",
        scopes="Calendars.ReadWrite OnlineMeetings.ReadWrite",
    ),
]

_PEOPLE = [
    operation(
        "AddMemberToTeam",
        "Add a member to a team.",
        f"teamId {_MEMBER}",
        "POST /teams/{teamId}/members",
        routes=_in_both_versions("POST", "/teams/{teamId}/members"),
        scopes="TeamMember.ReadWrite.All",
    ),
    operation(
        "AddMemberToChannel",
        "Add a member to a channel.",
        f"groupId channelId {_MEMBER}",
        f"POST {_CHANNEL}/members",
        routes=f"POST /v1.0{_CHANNEL}/members",
        scopes="ChannelMember.ReadWrite.All",
    ),
    operation(
        "RemoveMemberFromChannel",
        "Remove a member from a channel.",
        "groupId channelId membershipId",
        f"DELETE {_CHANNEL}/members/{{membershipId}}",
        routes=f"DELETE /v1.0{_CHANNEL}/members/{{membershipId}}",
        scopes="ChannelMember.ReadWrite.All",
        reply="none",
    ),
    operation(
        "ListMembers",
        "List the members of a chat or channel.",
        "threadType? body/recipient? $filter?",
        "GET <conversation>/members?$filter",
        routes="POST /v1.0/teams/listmembers/threadType/{threadType}",
        scopes="ChatMember.Read ChannelMember.Read.All",
    ),
    operation(
        "GetTags",
        "List a team's tags.",
        "groupId",
        f"GET {_TEAM}/tags",
        routes=_in_both_versions("GET", f"{_TEAM}/tags"),
        scopes=_READ_TAGS,
    ),
    operation(
        "CreateTag",
        "Create a tag.",
        "groupId body/displayName body/members",
        f"POST {_TEAM}/tags",
        routes=_in_both_versions("POST", f"{_TEAM}/tags"),
        scopes=_WRITE_TAGS,
    ),
    operation(
        "DeleteTag",
        "Delete a tag.",
        "groupId tagId",
        f"DELETE {_TAG}",
        routes=_in_both_versions("DELETE", _TAG),
        scopes=_WRITE_TAGS,
        reply="none",
    ),
    operation(
        "GetTagMembers",
        "List a tag's members.",
        "groupId tagId",
        f"GET {_TAG}/members",
        routes=_in_both_versions("GET", f"{_TAG}/members"),
        scopes=_READ_TAGS,
    ),
    operation(
        "AddMemberToTag",
        "Give a user a tag.",
        "groupId tagId body/userId",
        f"POST {_TAG}/members",
        routes=_in_both_versions("POST", f"{_TAG}/members"),
        scopes=_WRITE_TAGS,
        send="body",
    ),
    operation(
        "DeleteTagMember",
        "Take a tag from a user.",
        "groupId tagId tagMemberId",
        f"DELETE {_TAG}/members/{{tagMemberId}}",
        routes=_in_both_versions("DELETE", f"{_TAG}/members/{{tagMemberId}}"),
        scopes=_WRITE_TAGS,
        reply="none",
    ),
]

TABLE = Connector(
    "Microsoft Teams",
    "graph",
    [*_MESSAGES, *_BOT_ONLY, *_PLACES, *_PEOPLE, graph_request("POST /httprequest")],
    synonyms={"groupId": "teamId", "teamId": "groupId"},
    types={
        **of_type("integer", "$top reminderMinutesBeforeStart"),
        **of_type("boolean", "owner isAllDay isReminderOn responseRequested"),
    },
)
