# What mutate.c puts in place of a value, and beside one.
values: [~, '', ' ', [], {}, [[]], [~], [{}], {a: ~}, 0, -1, 1, 2, 3, 64, 65536, 2147483648,
  9223372036854775807, -9223372036854775808, 1.5, 1e300, true, false, é, "a\0b", "a\nb", '-', /, .,
  self, any, internet, public, private, static, 0.0.0.0/0, 10.0.0.0/8, 10.8.1.0/24, 10.8.1.0/31,
  255.255.255.255, 1-65535, 1 MB, 64 TB, 1h30m, ((count)), (((, ((compute.vm.web.id)),
  '0001-01-01T00:00:00+23:59', '9999-12-31T23:59:59-23:59',
  a-name-that-is-longer-than-most-clouds-take-for-anything-that-they-make-or-keep]
members: [{count: 0}, {count: 2}, {readonly: true}, {name: twin}, {zone: 2}, {scope: public},
  {tags: {a: b}}, {depends_on: [core]}, {folder: main}, {region: home}, {ip: {}}, {zones: [1, 2]}]
