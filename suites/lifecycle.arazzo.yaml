# An Arazzo file runs as a suite too: each workflow is a case.
arazzo: 1.0.1
info: {title: The life of a task, version: "1"}
sourceDescriptions:
  - {name: coord, type: openapi, url: ../openapi.yaml}

workflows:
  - workflowId: task-keeps-its-labels
    inputs:
      type: object
      properties:
        label: {type: string, default: needs-review}
    failureActions:
      - {name: tidy-up, type: goto, stepId: delete}
    steps:
      - stepId: create
        operationId: createTask
        requestBody:
          payload: {title: Label me, labels: [$inputs.label]}
        successCriteria:
          - condition: $statusCode == 201 && $response.body#/state == 'open'
          - {type: regex, context: $response.header.Location, condition: '/v1/tasks/{$response.body#/id}$'}
        onFailure:
          - {name: nothing-was-made, type: end, criteria: [{condition: $statusCode >= 400}]}
        outputs: {id: $response.body#/id}

      - stepId: rename
        operationId: updateTask
        parameters: [{reference: $components.parameters.task}]
        requestBody:
          payload: {title: 'Labelled {$inputs.label}'}
        successCriteria:
          - condition: $statusCode == 200
          - {type: jsonpath, context: $response.body, condition: "$.labels[?@ == '{$inputs.label}']"}

      - stepId: delete
        operationPath: '{$sourceDescriptions.coord.url}#/paths/~1v1~1tasks~1{id}/delete'
        parameters: [{reference: $components.parameters.task}]
        successCriteria:
          - condition: $statusCode == 204
        onFailure:
          - {name: tidy-up, type: end}

components:
  parameters:
    task: {name: id, in: path, value: $steps.create.outputs.id}
