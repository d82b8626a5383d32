// Libraries that most commands never use, each loaded at its first call. Only require() is both lazy and synchronous.
exports.yaml = () => require('yaml');
exports.csv = () => require('csv-parse/sync');
exports.stringWidth = () => require('string-width');
exports.msgpack = () => require('@msgpack/msgpack');
exports.fflate = () => require('fflate');
exports.lz4 = () => require('lz4js');
exports.zstd = () => require('fzstd');
exports.crc32 = () => require('crc-32');
