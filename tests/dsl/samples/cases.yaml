# Each flow must succeed on its samples, with every action run except those whose name starts with Avoid.
# Actions run in the order written. A string stands for a Compose of it, and `call` for an outside call.

paths, in any case and with slashes:
  actions:
    Get: call
    A: "@outputs('Get')['body/value'][1].Owner['mail']"
    B: "@toLower(body('get')['VALUE'][0]['owner']['Mail'])"
    C: "@actions('Get').outputs.headers['ETag']"
  mocks:
    Get:
      statusCode: 200
      body: {value: [{Owner: {mail: user@example.com}}, {Owner: {mail: user@example.com}}]}
      headers: {ETag: sample}

types implied by functions:
  actions:
    A: "@add(triggerBody().count, length(triggerBody().rows))"
    B: "@addDays(triggerBody().due, int(trim(triggerBody().days)))"
    C: "@if(triggerBody().urgent, uriHost(triggerBody().site), '')"
    D: "@convertToUtc(triggerBody().start, triggerBody().zone)"
    E: "@substring(triggerBody().code, add(indexOf(triggerBody().code, '#'), 1), 30)"
    F: "@parseDateTime(triggerBody().day, 'en-GB', 'dd.MM.yyyy')"
    G: "@less(triggerBody().limit, triggerBody().count)"
    H: "@xpath(xml(triggerBody().document), 'count(//*)')"

what texts hold:
  actions:
    A: "@json(base64ToString(triggerBody().message)).order.id"
    B: "@int(split(triggerBody().line, ';')[2])"
    C: "@json(concat('{\"name\": \"', triggerBody().name, '\", \"rest\": ', triggerBody().rest, '}'))"
    D: "@triggerBody().table[triggerBody().key]"
    E: "@json(base64ToString(base64(triggerBody().plain))).order.id"

a schema for text that the trigger declares:
  trigger: {type: Request, inputs: {schema: {properties: {text: {type: string}, unread: {type: boolean}}}}}
  actions:
    Parse:
      type: ParseJson
      inputs:
        content: "@triggerBody()['text']"
        schema:
          type: array
          items: {$ref: "#/definitions/row"}
          definitions:
            row: {required: [id], properties: {id: {type: ["null", integer]}, size: {enum: [S, M]}, qty: {type: string}}}
    A: "@int(body('Parse')[0].qty)"
  payload: {text: '[{"id": 1, "size": "S", "qty": "1"}]', unread: true}

through variables, data actions and loops:
  actions:
    Get: call
    Init: {type: InitializeVariable, inputs: {variables: [{name: rows, type: array, value: "@body('Get').rows"}]}}
    Count: {type: InitializeVariable, inputs: {variables: [{name: n, type: integer, value: "@body('Get').n"}]}}
    Open: {type: Query, inputs: {from: "@variables('rows')", where: "@equals(item().state, 'open')"}}
    Slim: {type: Select, inputs: {from: "@body('Open')", select: {when: "@item().stamp"}}}
    Each: {type: Foreach, foreach: "@body('Slim')", actions: {A: "@dayOfWeek(items('Each').when)"}}
    Indexed: {type: Select, inputs: {from: "@range(0, length(body('Get').list))", select: "@body('Get').list[item()]"}}
    Csv: {type: Table, inputs: {from: "@body('Get').more", format: CSV}}

conditions avoid failure and prefer the fuller branch:
  actions:
    Get: call
    Guard:
      type: If
      expression: {or: [{greater: ["@length(body('Get').errors)", 0]}, {not: {equals: ["@outputs('Get').statusCode", 200]}}]}
      actions: {Avoid: {type: Terminate, inputs: {runStatus: Failed}}}
    Approved:
      type: If
      expression: "@and(equals(body('Get').outcome, 'Approve'), less(100, body('Get').total), contains(body('Get').tag, 'x'))"
      actions: {A: one, B: two}
      else: {actions: {Avoid_2: three}}
    Pick:
      type: Switch
      expression: "@body('Get').level"
      cases: {Low: {case: 1, actions: {Avoid_3: one}}, High: {case: 7, actions: {C: one, D: two}}}

an Until ends by its condition:
  actions:
    Poll:
      type: Until
      expression: "@and(equals(body('Ask').state, 'done'), empty(body('Ask').next))"
      limit: {count: 3}
      operationOptions: FailWhenLimitsReached
      actions: {Ask: call}

splitOn and headers:
  trigger: {type: ApiConnection, splitOn: "@triggerOutputs()?['body/value']"}
  actions:
    A: "@concat(triggerBody().Title, triggerOutputs().headers.From)"
  payload: {headers: {From: sample}, body: {value: [{Title: sample}]}}

a body with a member named body:
  actions:
    A: "@triggerBody().body.x"
  payload: {body: {body: {x: sample}}}

parameters with no usable value:
  declared:
    size: {type: Int}
    map: {type: String, defaultValue: ""}
    note: {type: String, defaultValue: ""}
    site: {type: String, defaultValue: "https://example.com"}
  actions:
    A: "@concat(add(parameters('size'), 1), json(parameters('map')).a, parameters('note'), uriHost(parameters('site')))"
  parameters: {size: 1, map: '{"a": "sample"}'}

actions that cannot be performed are mocked whole:
  actions:
    Code: {type: JavaScriptCode, inputs: {code: return 1}}
    Agent: {type: Agent, tools: {lookup: {actions: {Avoid: {type: Http}}}}}
    A: "@mul(body('Code'), 2)"
  mocks: {Code: {body: 1}, Agent: {body: {}}}

code and maps answer in their own shapes:
  actions:
    Code: {type: JavaScriptCode, inputs: {code: return 1}}
    Map: {type: Xslt, inputs: {content: a, map: {name: m}}}
    A: "@mul(outputs('Code'), 2)"
  mocks: {Code: 1, Map: {body: {$content-type: application/xml, $content: PHNhbXBsZS8+}}}

a key into a table that the flow writes out:
  actions:
    Rates: {type: Compose, inputs: {EUR: 1, USD: 2}}
    A: "@outputs('Rates')[triggerBody().currency]"
  payload: {currency: EUR}

what a call checks:
  declared:
    site: {type: String, defaultValue: ""}
    api: {type: String, defaultValue: fill me in}
  actions:
    Get: {type: Http, inputs: {method: "@triggerBody().verb", uri: "@{parameters('api')}/items/@{triggerBody().key}"}}
    Item:
      type: OpenApiConnection
      inputs:
        host: {apiId: shared_sharepointonline, operationId: GetItem}
        parameters: {dataset: "@parameters('site')", table: Tasks, id: "@triggerBody().item"}
    Older:
      type: ApiConnection
      inputs: {host: {connectionName: sharepointonline}, method: get, path: "/datasets/s/tables/t/items/@{encodeURIComponent(body('Get').row)}"}
    Mail:
      type: OpenApiConnection
      inputs:
        host: {apiId: shared_office365, operationId: SendEmailV2}
        parameters:
          emailMessage/To: "@{body('Item').owner};@{toLower(body('Item').deputy)}"
          emailMessage/Cc: "@join(body('Item').watchers, ';')"
          emailMessage/Attachments: "@body('Get').files"

the branch that sets what a call needs:
  actions:
    Declare: {type: InitializeVariable, inputs: {variables: [{name: row, type: string}]}}
    Choose:
      type: If
      expression: "@triggerBody().known"
      actions: {Set: {type: SetVariable, inputs: {name: row, value: "@triggerBody().key"}}}
      else: {actions: {Avoid: "@1", Avoid_too: "@2"}}
    Read:
      type: OpenApiConnection
      inputs:
        host: {apiId: shared_commondataserviceforapps, operationId: GetItem}
        parameters: {entityName: accounts, recordId: "@variables('row')"}

a trigger's schema speaks of the body before it is split:
  trigger:
    type: Request
    splitOn: "@triggerBody()['rows']"
    inputs:
      schema: {properties: {rows: {type: array, items: {properties: {ID: {type: integer, format: int64}, land: {type: string, maxLength: 2}}}}}}
  actions:
    A: "@triggerBody().ID"
  payload: {rows: [{ID: 1, land: sa}]}

addresses and data URIs that are cut up:
  actions:
    A: "@split(toLower(triggerBody().resourceId), '/')[8]"
    B: "@split(split(triggerBody().file, ';')[0], ':')[1]"
    C: "@base64ToBinary(split(triggerBody().file, ',')[1])"
    D: "@concat(uriHost(triggerBody().link), split(triggerBody().link, '/')[7])"
    E: "@split(concat(triggerBody().folder, '.txt'), '/')[2]"
    F: "@concat(int(split(triggerBody().line, '|')[0]), addDays(split(triggerBody().line, '|')[1], 1))"

each filter finds an item, also behind another:
  actions:
    Get: call
    Open: {type: Query, inputs: {from: "@body('Get').value", where: "@equals(item().state, 'open')"}}
    Closed: {type: Query, inputs: {from: "@body('Get').value", where: "@equals(item().state, 'closed')"}}
    Urgent: {type: Query, inputs: {from: "@body('Closed')", where: "@greater(item().level, 5)"}}
    A: "@createArray(body('Open')[1].name, body('Closed')[0].name, toUpper(body('Urgent')[0].name))"

a schema behind JSON that is put together as text:
  actions:
    Rows: call
    Merge: "@json(concat('{\"list\":', string(json(body('Rows').content).rows), ',\"day\":\"', body('Rows').x, '\"}'))"
    Parse:
      type: ParseJson
      inputs:
        content: "@outputs('Merge')"
        schema: {properties: {list: {type: array, items: {required: [type], properties: {type: {type: integer}}}}}}
    A: "@addDays(body('Parse').day, 1)"

values in order, and one of a list:
  actions:
    Check:
      type: If
      expression:
        and:
          - less: ["@int(triggerBody().a)", "@int(triggerBody().b)"]
          - less: ["@int(triggerBody().b)", "@int(triggerBody().c)"]
          - contains: ["@createArray('pdf', 'png')", "@toLower(last(split(triggerBody().name, '.')))"]
      actions: {A: done}

XML with the elements that are read, and what a data URI holds:
  actions:
    A: "@addDays(json(xml(triggerBody().feed))['a:feed'].entry[0]['@day'], 1)"
    B: "@xpath(xml(triggerBody().order), '/order/line/text()')[0]"
    C: "@xpath(xml(triggerBody().order), '//*[local-name()=\"total\"]')[0]"
    D: "@json(dataUriToString(triggerBody().file)).name"
    E: "@chunk(triggerBody().rows, 2)[0][0].name"

lines, cells and times in pieces:
  actions:
    Get: call
    A: "@split(split(body('Get').csv, decodeUriComponent('%0D%0A'))[1], ',')[3]"
    B: "@concat(toUpper(body('Get').rows[0][0]), add(body('Get').rows[0][1], 1))"
    C: "@addDays(concat(body('Get').day, 'T', body('Get').hour, ':00'), 1)"
    D: "@addDays(concat(split(body('Get').d, '/')[2], '-', split(body('Get').d, '/')[1], '-01'), 1)"
    E: "@base64ToBinary(substring(body('Get').file, add(indexOf(body('Get').file, ','), 1)))"

a posted form:
  actions:
    A: "@concat(toUpper(triggerFormDataValue('to')), triggerFormDataValue('from'), triggerFormDataValue('to'))"

conditions on the clock and on computed values keep clear of a failure:
  actions:
    Get: call
    Check:
      type: If
      expression:
        and:
          - greater: ["@ticks(body('Get').expires)", "@ticks(utcNow())"]
          - less: ["@body('Get').created", "@addDays(utcNow(), -3000)"]
          - not: {equals: ["@body('Get').owner", "@body('Get').approver"]}
          - equals: ["@substring(body('Get').code, 0, 3)", INV]
          - equals: ["@if(equals(body('Get').kind, 'A'), 'yes', 'no')", "yes"]
          - greater: ["@add(body('Get').net, body('Get').tax)", 100]
          - contains: ["@body('Get')", result]
      else: {actions: {Avoid: {type: Terminate, inputs: {runStatus: Failed}}}}
