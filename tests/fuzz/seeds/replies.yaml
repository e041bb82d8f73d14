kind: aws.vpc
body: >-
  <?xml version="1.0"?><DescribeVpcsResponse xmlns="a"><vpcSet><item><vpcId>vpc-1</vpcId>
  <state>available</state><cidrBlock>10.0.0.0/16</cidrBlock><tagSet><item><key>a&amp;b</key>
  <value><![CDATA[c]]></value></item><item><key/></item></tagSet></item></vpcSet></DescribeVpcsResponse>
---
kind: aws.vpc
status: 400
body: <Response><Errors><Error><Code>InvalidVpcID.NotFound</Code><Message>No vpc-1. Request ID 12</Message></Error></Errors></Response>
---
kind: aws.secret
body: '{"SecretList":[{"Name":"a","ARN":"arn:a","Tags":[{"Key":"a","Value":"b"}]}],"NextToken":"a"}'
---
kind: aws.secret
status: 400
body: '{"__type":"a#ThrottlingException:b","message":"Slow down"}'
---
kind: azure.network
body: >-
  {"value":[{"id":"/subscriptions/0/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/a",
  "location":"East US","tags":{"a":"b"},"properties":{"provisioningState":"Succeeded",
  "addressSpace":{"addressPrefixes":["10.0.0.0/16"]},"subnets":[]}}],"nextLink":"http://127.0.0.1:1/a?b"}
---
kind: azure.network
status: 403
body: >-
  {"error":{"code":"AuthorizationFailed","message":"It may not perform action 'a/b/write' over scope 'c'",
  "details":[{"code":"QuotaExceeded","message":"Trace ID: 1"}]}}
---
kind: gcp.network
body: >-
  {"items":[{"name":"a","selfLink":"https://a/compute/v1/projects/shop/global/networks/a",
  "description":"x {\"tranche-owner\":\"a\"} y"}],"nextPageToken":"a","status":"DONE"}
---
kind: gcp.network
status: 403
body: >-
  {"error":{"code":403,"status":"PERMISSION_DENIED","message":"Required 'compute.networks.list' permission",
  "errors":[{"reason":"forbidden"}],"details":[{"reason":"RATE_LIMIT_EXCEEDED"}]}}
