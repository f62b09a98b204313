package pqcore

// These are the ids of the fields in the format's parquet.thrift that this package reads or writes. A name follows the
// field's own, after a word for its struct. The fields of ColumnMetaData go without that word.
//
// The members of the unions LogicalType, TimeUnit and ColumnOrder are the values of Kind, TimeUnit and columnOrder.

// The fields of FileMetaData.
const (
	fieldFileVersion            = 1
	fieldFileSchema             = 2
	fieldFileNumRows            = 3
	fieldFileRowGroups          = 4
	fieldFileKeyValueMetadata   = 5
	fieldFileCreatedBy          = 6
	fieldFileColumnOrders       = 7
	fieldFileAlgorithm          = 8
	fieldFileSigningKeyMetadata = 9
)

// The fields of FileCryptoMetaData.
const (
	fieldCryptoAlgorithm   = 1
	fieldCryptoKeyMetadata = 2
)

// The members of the unions EncryptionAlgorithm and ColumnCryptoMetaData.
const (
	fieldAlgorithmGCM    = 1
	fieldAlgorithmGCMCTR = 2

	fieldWithFooterKey = 1
	fieldWithColumnKey = 2
)

// The fields of AesGcmV1 and AesGcmCtrV1.
const (
	fieldAADPrefix       = 1
	fieldAADFileUnique   = 2
	fieldAADSupplyPrefix = 3
)

// The fields of EncryptionWithColumnKey.
const (
	fieldColumnKeyPath     = 1
	fieldColumnKeyMetadata = 2
)

// The fields of KeyValue.
const (
	fieldKeyValueKey   = 1
	fieldKeyValueValue = 2
)

// The fields of SchemaElement.
const (
	fieldElementType           = 1
	fieldElementTypeLength     = 2
	fieldElementRepetitionType = 3
	fieldElementName           = 4
	fieldElementNumChildren    = 5
	fieldElementConvertedType  = 6
	fieldElementScale          = 7
	fieldElementPrecision      = 8
	fieldElementFieldID        = 9
	fieldElementLogicalType    = 10
)

// The fields of DecimalType.
const (
	fieldDecimalScale     = 1
	fieldDecimalPrecision = 2
)

// The fields of TimeType and TimestampType.
const (
	fieldTimeIsAdjustedToUTC = 1
	fieldTimeUnit            = 2
)

// The fields of IntType.
const (
	fieldIntBitWidth = 1
	fieldIntIsSigned = 2
)

// The fields of VariantType.
const (
	fieldVariantSpecificationVersion = 1
)

// The fields of GeographyType, and the first also of GeometryType.
const (
	fieldGeoCRS       = 1
	fieldGeoAlgorithm = 2
)

// The fields of RowGroup.
const (
	fieldRowGroupColumns             = 1
	fieldRowGroupTotalByteSize       = 2
	fieldRowGroupNumRows             = 3
	fieldRowGroupSortingColumns      = 4
	fieldRowGroupFileOffset          = 5
	fieldRowGroupTotalCompressedSize = 6
	fieldRowGroupOrdinal             = 7
)

// The fields of SortingColumn.
const (
	fieldSortingColumnIdx  = 1
	fieldSortingDescending = 2
	fieldSortingNullsFirst = 3
)

// The fields of ColumnChunk.
const (
	fieldChunkFilePath                = 1
	fieldChunkFileOffset              = 2
	fieldChunkMetaData                = 3
	fieldChunkOffsetIndexOffset       = 4
	fieldChunkOffsetIndexLength       = 5
	fieldChunkColumnIndexOffset       = 6
	fieldChunkColumnIndexLength       = 7
	fieldChunkCryptoMetadata          = 8
	fieldChunkEncryptedColumnMetadata = 9
)

// The fields of ColumnMetaData.
const (
	fieldType                  = 1
	fieldEncodings             = 2
	fieldPathInSchema          = 3
	fieldCodec                 = 4
	fieldNumValues             = 5
	fieldTotalUncompressedSize = 6
	fieldTotalCompressedSize   = 7
	fieldDataPageOffset        = 9
	fieldDictionaryPageOffset  = 11
	fieldStatistics            = 12
	fieldEncodingStats         = 13
	fieldBloomFilterOffset     = 14
	fieldBloomFilterLength     = 15
	fieldSizeStatistics        = 16
)

// The fields of SizeStatistics.
const (
	fieldSizesUnencodedBytes           = 1
	fieldSizesRepetitionLevelHistogram = 2
	fieldSizesDefinitionLevelHistogram = 3
)

// The fields of PageEncodingStats.
const (
	fieldEncodingStatsPageType = 1
	fieldEncodingStatsEncoding = 2
	fieldEncodingStatsCount    = 3
)

// The fields of Statistics.
const (
	fieldStatsMax             = 1
	fieldStatsMin             = 2
	fieldStatsNullCount       = 3
	fieldStatsDistinctCount   = 4
	fieldStatsMaxValue        = 5
	fieldStatsMinValue        = 6
	fieldStatsIsMaxValueExact = 7
	fieldStatsIsMinValueExact = 8
	fieldStatsNaNCount        = 9
)

// The fields of PageHeader.
const (
	fieldPageType             = 1
	fieldPageUncompressedSize = 2
	fieldPageCompressedSize   = 3
	fieldPageCRC              = 4
	fieldPageDataHeader       = 5
	fieldPageDictionaryHeader = 7
	fieldPageDataHeaderV2     = 8
)

// The fields of DataPageHeader.
const (
	fieldV1NumValues               = 1
	fieldV1Encoding                = 2
	fieldV1DefinitionLevelEncoding = 3
	fieldV1RepetitionLevelEncoding = 4
)

// The fields of DictionaryPageHeader.
const (
	fieldDictionaryNumValues = 1
	fieldDictionaryEncoding  = 2
)

// The fields of DataPageHeaderV2.
const (
	fieldV2NumValues                  = 1
	fieldV2NumNulls                   = 2
	fieldV2NumRows                    = 3
	fieldV2Encoding                   = 4
	fieldV2DefinitionLevelsByteLength = 5
	fieldV2RepetitionLevelsByteLength = 6
	fieldV2IsCompressed               = 7
)

// The fields of OffsetIndex.
const (
	fieldIndexPageLocations  = 1
	fieldIndexUnencodedBytes = 2
)

// The fields of PageLocation.
const (
	fieldLocationOffset             = 1
	fieldLocationCompressedPageSize = 2
	fieldLocationFirstRowIndex      = 3
)

// The fields of ColumnIndex.
const (
	fieldIndexNullPages                 = 1
	fieldIndexMinValues                 = 2
	fieldIndexMaxValues                 = 3
	fieldIndexBoundaryOrder             = 4
	fieldIndexNullCounts                = 5
	fieldIndexRepetitionLevelHistograms = 6
	fieldIndexDefinitionLevelHistograms = 7
	fieldIndexNaNCounts                 = 8
)

// The fields of BloomFilterHeader.
const (
	fieldBloomNumBytes    = 1
	fieldBloomAlgorithm   = 2
	fieldBloomHash        = 3
	fieldBloomCompression = 4
)

// The unions BloomFilterAlgorithm, BloomFilterHash and BloomFilterCompression have one member each.
const (
	fieldAlgorithmBlock          = 1
	fieldHashXXHash              = 1
	fieldCompressionUncompressed = 1
)
