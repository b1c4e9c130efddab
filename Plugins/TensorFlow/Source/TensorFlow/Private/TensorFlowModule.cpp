#include "TensorFlowModule.h"

DEFINE_LOG_CATEGORY(LogTensorFlow);

IMPLEMENT_MODULE(FTensorFlowModule, TensorFlow)
