package arbigent;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.graphics.Rect;
import android.os.Build;
import android.os.SystemClock;
import android.text.TextUtils;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The screen in uiautomator's XML, with what uiautomator2's own dump loses: emoji, the order of the windows, a field's
 * error, the area in which the keyboard takes touches, and the latest toast.
 */
final class ScreenDump implements UiAutomation.OnAccessibilityEventListener {
    /** As long as Android shows a long toast. It does not tell when one goes. */
    private static final long TOAST_MS = 3500;

    private final Uiautomator2 library;
    private String toast;
    private String toastPackage;
    private long toastTime;

    ScreenDump(Uiautomator2 library) throws Exception {
        this.library = library;
        library.automation().setOnAccessibilityEventListener(this);
    }

    /** A toast is in no window that can be read. Android only announces it. */
    @Override
    public synchronized void onAccessibilityEvent(AccessibilityEvent event) {
        if (event.getEventType() == AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED
                && String.valueOf(event.getClassName()).startsWith("android.widget.Toast")) {
            toast = TextUtils.join(" ", event.getText());
            toastPackage = String.valueOf(event.getPackageName());
            toastTime = SystemClock.uptimeMillis();
        }
    }

    synchronized void forgetToast() {
        toast = null;
    }

    String read() throws Exception {
        UiAutomation automation = library.automation();
        AccessibilityServiceInfo service = automation.getServiceInfo();
        if (service != null) {
            service.flags |= AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS
                    | AccessibilityServiceInfo.FLAG_REPORT_VIEW_IDS
                    | AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS;
            // This also empties the cache of nodes, which can lag behind the screen.
            automation.setServiceInfo(service);
        }
        StringBuilder xml = new StringBuilder("<hierarchy");
        attribute(xml, "rotation", library.rotation());
        xml.append('>');
        Set<AccessibilityNodeInfo> roots = new HashSet<>();
        // Android lists the topmost window first.
        List<AccessibilityWindowInfo> windows = automation.getWindows();
        for (int place = windows.size() - 1; place >= 0; place--) {
            AccessibilityWindowInfo window = windows.get(place);
            Rect touchable = new Rect();
            window.getBoundsInScreen(touchable);
            AccessibilityNodeInfo root = window.getRoot();
            boolean isKeyboard = window.getType() == AccessibilityWindowInfo.TYPE_INPUT_METHOD;
            if (isKeyboard) {
                xml.append("<keyboard");
                attribute(xml, "bounds", touchable.toShortString());
                xml.append("/>");
            }
            if (root != null && roots.add(root)) {
                node(xml, root, 0, touchable, isKeyboard, new HashSet<AccessibilityNodeInfo>());
            }
        }
        AccessibilityNodeInfo active = automation.getRootInActiveWindow();
        if (active != null && roots.add(active)) {
            node(xml, active, 0, new Rect(), false, new HashSet<AccessibilityNodeInfo>());
        }
        toast(xml);
        return xml.append("</hierarchy>").toString();
    }

    private synchronized void toast(StringBuilder xml) {
        if (toast != null && SystemClock.uptimeMillis() - toastTime < TOAST_MS) {
            xml.append("<toast");
            attribute(xml, "text", toast);
            attribute(xml, "package", toastPackage);
            xml.append("/>");
        }
    }

    private static void node(StringBuilder xml, AccessibilityNodeInfo node, int index, Rect window, boolean isKeyboard,
            Set<AccessibilityNodeInfo> ancestors) throws Exception {
        // A faulty view can list its own ancestor as its child.
        if (!ancestors.add(node)) {
            return;
        }
        Rect bounds = new Rect();
        node.getBoundsInScreen(bounds);
        // Leaves the bounds as they are when the two do not meet.
        bounds.intersect(window);
        AccessibilityNodeInfo.RangeInfo range = node.getRangeInfo();
        xml.append("<node");
        attribute(xml, "index", index);
        attribute(xml, "text", range == null ? node.getText() : Float.toString(range.getCurrent()));
        attribute(xml, "resource-id", node.getViewIdResourceName());
        attribute(xml, "class", node.getClassName());
        attribute(xml, "package", node.getPackageName());
        attribute(xml, "content-desc", node.getContentDescription());
        attribute(xml, "checkable", node.isCheckable());
        attribute(xml, "checked", node.isChecked());
        attribute(xml, "clickable", node.isClickable());
        attribute(xml, "enabled", node.isEnabled());
        attribute(xml, "focusable", node.isFocusable());
        attribute(xml, "focused", node.isFocused());
        attribute(xml, "scrollable", node.isScrollable());
        attribute(xml, "long-clickable", node.isLongClickable());
        attribute(xml, "password", node.isPassword());
        attribute(xml, "selected", node.isSelected());
        attribute(xml, "visible-to-user", node.isVisibleToUser());
        attribute(xml, "bounds", bounds.toShortString());
        attribute(xml, "error", node.getError());
        if (Build.VERSION.SDK_INT >= 26) {
            attribute(xml, "hint", AccessibilityNodeInfo.class.getMethod("getHintText").invoke(node));
        }
        if (isKeyboard) {
            attribute(xml, "input-method", true);
        }
        xml.append('>');
        for (int place = 0; place < node.getChildCount(); place++) {
            AccessibilityNodeInfo child = node.getChild(place);
            if (child != null && child.isVisibleToUser()) {
                node(xml, child, place, window, false, ancestors);
            }
        }
        xml.append("</node>");
        ancestors.remove(node);
    }

    private static void attribute(StringBuilder xml, String name, Object value) {
        String text = value == null ? "" : value.toString();
        xml.append(' ').append(name).append("=\"");
        for (int place = 0; place < text.length(); place++) {
            char character = text.charAt(place);
            if (character < ' ' || character == '"' || character == '&' || character == '<') {
                xml.append("&#").append((int) character).append(';');
            } else {
                xml.append(character);
            }
        }
        xml.append('"');
    }
}
